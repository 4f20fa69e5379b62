// The controls of a run, and the run itself.

import { events, type Exercise, exercisePath, explain, type Outcome, type Preset, send } from "./api";
import { button, div, h, label, option, span } from "./dom";
import type { Editor } from "./editor";
import type { Results } from "./results";

type Mode = "run" | "check" | "explore" | "scale" | "test";

const stages = { building: "Building…", running: "Running…", testing: "Testing against the visible cases…" };

export class Runner {
  readonly element = h("form", { onsubmit: (event) => event.preventDefault() });
  /** Is called as a run takes the results' panel over. */
  onStart = (): void => {};

  private readonly preset = h("select", { name: "case" });
  private readonly ranks = h("input", { name: "ranks", type: "number", min: "1", step: "1", required: true, value: "4" });
  private readonly nodes = h("input", { name: "nodes", type: "number", min: "1", step: "1", required: true, value: "1" });
  private readonly args = h("input", { name: "args", className: "args", spellcheck: false, autocapitalize: "off" });
  private readonly input = h("textarea", { name: "input", rows: 3, ariaLabel: "Input", placeholder: "The input, which rank 0 reads", spellcheck: false });
  private readonly seed = h("input", { name: "seed", type: "number", min: "1", max: "1000000000", step: "1", placeholder: "none" });
  private readonly machine = h("select", { name: "machine" }, option("", "this server"),
    ...["ideal", "ethernet", "infiniband"].map((name) => option(name, `simulated: ${name}`)));
  private readonly more = div("bar", this.input, label("Machine", this.machine), label("Seed", this.seed));
  private readonly moreButton = button("Input and more", () => this.showMore(Boolean(this.more.hidden)), { className: "quiet" });
  private readonly stop = button("Stop", () => this.running?.abort(), { disabled: true });
  private running: AbortController | null = null;

  constructor(private readonly exercise: Exercise, private readonly editor: Editor, private readonly results: Results, leaving: AbortSignal, last?: HTMLElement) {
    const { presets } = exercise;
    const start = (text: string, mode: Mode, title: string): HTMLElement => button(text, () => this.run(mode), { title });
    const run = button("Run", () => this.run("run"), { type: "submit", className: "primary", title: "Ctrl+Enter" });
    this.ranks.max = String(exercise.limits.ranks);
    this.preset.append(...presets.map(({ name }) => option(name, name)));
    this.preset.onchange = () => this.take(presets[this.preset.selectedIndex]);
    this.showMore(false);
    this.take(presets[0]);
    this.element.append(
      div("bar", run,
        start("Check", "check", "Run it, and look for races and memory errors"),
        start("Explore", "explore", "Check it with the ranks in many orders"),
        start("Scale", "scale", "Simulate its speed-up, up to this many ranks"),
        this.stop, span("spread"), presets.length > 0 && start("Test", "test", "Run the visible cases"), last),
      div("bar", presets.length > 0 && label("Case", this.preset), label("Ranks", this.ranks), label("Nodes", this.nodes), label("Arguments", this.args), this.moreButton),
      this.more);
    leaving.addEventListener("abort", () => this.running?.abort());
    addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !document.querySelector("dialog")) {
        event.preventDefault();
        run.click();
      }
    }, { signal: leaving });
  }

  get isRunning(): boolean {
    return this.running !== null;
  }

  private take(preset?: Preset): void {
    if (preset) {
      this.ranks.valueAsNumber = Math.min(preset.ranks, this.exercise.limits.ranks);
      this.nodes.valueAsNumber = Math.min(preset.nodes, this.ranks.valueAsNumber);
      this.args.value = preset.args;
      this.input.value = preset.input;
      this.showMore(preset.input !== "");
    }
  }

  private showMore(isShown: boolean): void {
    this.more.hidden = !isShown;
    this.moreButton.ariaExpanded = String(isShown);
  }

  private async run(mode: Mode): Promise<void> {
    if (mode !== "test" && !this.element.reportValidity()) {
      return;
    }
    const run = new AbortController();
    this.running?.abort();
    this.running = run;
    this.stop.disabled = false;
    this.onStart();
    this.results.clear(mode === "test" ? 0 : this.ranks.valueAsNumber);
    this.results.tell("", "", "Starting…");
    this.editor.annotate([]);
    try {
      await this.follow(mode, run.signal);
    } catch (error) {
      if (this.running === run) {
        this.results.tell(run.signal.aborted ? "warn" : "fail", run.signal.aborted ? "stopped" : "not run", !run.signal.aborted && explain(error));
      }
    }
    if (this.running === run) {
      this.running = null;
      this.stop.disabled = true;
    }
  }

  private async follow(mode: Mode, signal: AbortSignal): Promise<void> {
    const files = this.editor.files();
    const settings = {
      mode, files, case: this.preset.value, args: this.args.value, input: this.input.value, machine: this.machine.value,
      ranks: Number(this.ranks.value), nodes: Number(this.nodes.value), seed: Number(this.seed.value),
    };
    const response = await send("POST", `${exercisePath(this.exercise.standing.id)}/runs`, settings, signal);
    for await (const { place, stage, printed, end } of events(response)) {
      signal.throwIfAborted();
      if (place) {
        this.results.tell("warn", "waiting", place === 1 ? "You are next." : `You are number ${place} in the queue.`);
      } else if (stage) {
        this.results.tell("", "", stages[stage]);
      } else if (printed) {
        this.results.print(printed);
      } else if (end) {
        const isUnchanged = JSON.stringify(files) === JSON.stringify(this.editor.files()); // or else the lines may have moved
        this.editor.annotate(isUnchanged ? (end.annotations ?? []) : []);
        this.conclude(mode, end);
        return;
      }
    }
    throw new Error("The server has hung up.");
  }

  private conclude(mode: Mode, end: Outcome): void {
    const replay = (): Promise<void> => {
      this.seed.valueAsNumber = end.seed;
      this.showMore(true);
      return this.run("check");
    };
    this.results.tell(end.verdict === "ok" ? "pass" : "fail", end.verdict, end.summary, end.seed > 0 && button(`Replay seed ${end.seed}`, replay));
    this.results.finish(end.details, end.written ?? {});
    if (end.report) {
      const isStudy = mode === "scale";
      this.results.addPage(isStudy ? "Plots" : "Timeline", isStudy ? end.report : `${end.report}#calls-over-time`, isStudy);
    }
    if (end.feedback) {
      this.results.addPage("Feedback", end.feedback, true);
    }
  }
}
