// The panel under the editor: how a run stands, its output, and its pages.

import type { Files, Printed } from "./api";
import { button, type Child, div, fill, h, option, refill, span, tab } from "./dom";
import { count } from "./words";

/** A page grows slow with many more. */
const maxLines = 3000;

function printedLine({ rank, text, isStderr }: Printed): HTMLElement {
  const chip = span("rank", rank < 0 ? "·" : String(rank));
  chip.style.setProperty("--hue", String(215 + rank * 137)); // the golden angle keeps neighbours apart
  return div(isStderr ? "printed stderr" : "printed", chip, span("", text));
}

export class Results {
  private readonly tabs = h("div", { role: "group", ariaLabel: "Results" });
  private readonly order = h("select", { ariaLabel: "Which output", className: "quiet", onchange: () => this.drawLines() });
  private readonly status = h("p", { className: "status", role: "status" });
  private readonly list = div("");
  private readonly after = div("");
  private readonly output = h("div", { className: "output", tabIndex: 0, role: "region", ariaLabel: "Output" }, this.list, this.after);
  private readonly size = button("Enlarge", () => this.resize(!this.element.classList.contains("large")), { className: "quiet" });
  readonly element: HTMLElement = div("results", div("tabs", this.tabs, span("spread"), this.order, this.size), this.status, this.output);

  private readonly pages = new Map<string, string>();
  private lines: Printed[] = [];

  constructor() {
    this.clear(0);
    this.tell("", "", span("faint", "Press Run, or Ctrl+Enter. To leave the editor by keyboard, press Escape and then Tab."));
  }

  clear(ranks: number): void {
    const chosen = this.order.value;
    const single = Array.from({ length: ranks }, (_, rank) => option(String(rank), `Rank ${rank}`));
    fill(this.order, option("", "As printed"), option("sorted", "By rank"), ...single);
    this.order.value = chosen;
    this.order.selectedIndex = Math.max(0, this.order.selectedIndex);
    this.lines = [];
    this.pages.clear();
    fill(this.list);
    fill(this.after);
    this.show("Output");
  }

  tell(tone: string, word: string, ...rest: Child[]): void {
    fill(this.status, word && h("strong", { className: tone }, word), " ", ...rest);
  }

  print(lines: Printed[]): void {
    const isAtEnd = this.output.scrollTop + this.output.clientHeight >= this.output.scrollHeight - 30;
    const room = maxLines - this.list.childElementCount;
    lines.forEach((line) => this.lines.push(line));
    if (room > 0) {
      this.list.append(...this.chosen(lines).slice(0, room).map(printedLine));
    }
    if (isAtEnd) {
      this.output.scrollTop = this.output.scrollHeight;
    }
  }

  /** Adds what comes after the output. */
  finish(details: string, written: Files): void {
    const files = Object.entries(written).map(([name, text]) => h("details", {}, h("summary", {}, `It wrote ${name}`), h("pre", {}, text)));
    const isEmpty = this.lines.length === 0 && !details && files.length === 0;
    this.drawLines();
    fill(this.after, details && h("pre", {}, details), ...files, isEmpty && span("faint", "Nothing was printed."));
    this.output.scrollTop = this.list.offsetHeight - this.output.clientHeight / 3;
  }

  addPage(name: string, address: string, isShown: boolean): void {
    this.pages.set(name, address);
    this.show(isShown ? name : "Output");
  }

  private chosen(lines: Printed[]): Printed[] {
    const choice = this.order.value;
    if (choice === "sorted") {
      return lines.toSorted((a, b) => a.rank - b.rank);
    }
    return lines.filter(({ rank }) => choice === "" || rank === Number(choice));
  }

  private drawLines(): void {
    const lines = this.chosen(this.lines);
    const cut = lines.length - maxLines;
    fill(this.list, ...lines.slice(0, maxLines).map(printedLine), cut > 0 && div("faint", `… and ${count(cut, "more line")}`));
  }

  private show(name: string): void {
    const src = this.pages.get(name);
    this.element.querySelector("iframe")?.remove();
    this.output.hidden = src !== undefined;
    this.order.hidden = src !== undefined;
    if (src !== undefined) {
      this.element.append(h("iframe", { src, title: name }));
    }
    this.resize(src !== undefined && name !== "Feedback");
    refill(this.tabs, ...["Output", ...this.pages.keys()].map((other) => tab(other, other === name, () => this.show(other))));
  }

  private resize(isLarge: boolean): void {
    this.element.classList.toggle("large", isLarge);
    fill(this.size, isLarge ? "Shrink" : "Enlarge");
  }
}
