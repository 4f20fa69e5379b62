// The two screens with an editor: work on an exercise, and a past submission.

import { ask, type Draft, type Entry, type Exercise, exercisePath, type Overview, type Standing, type Submission } from "./api";
import { button, type Child, confirm, div, fill, h, refill, span, tab } from "./dom";
import { Editor } from "./editor";
import { downloadButton, fileButtons } from "./files";
import { Results } from "./results";
import { Runner } from "./runner";
import { Saver } from "./saver";
import { progress, Submissions, submitter } from "./submissions";
import { count, date, due, exerciseLink, points, tone } from "./words";

function layout(side: Child[], editor: Editor, fileControls: Child[], alert: Child, runner: Runner, results: Results): HTMLElement {
  const fileBar = div("tabs", editor.tabs, span("spread"), ...fileControls);
  return div("workspace", side.length > 0 && h("aside", { className: "side" }, ...side),
    div("bench", fileBar, alert, editor.element, runner.element, results.element));
}

/** Shows how a submission stands, and returns whether it has been graded. */
function showEntry(results: Results, entry: Entry): boolean {
  if (entry.score === null) {
    results.tell("warn", "submitted", progress(entry));
    return false;
  }
  results.tell(tone(entry.score, entry.outOf), `${points(entry.score)}/${points(entry.outOf)}`, `Submitted ${date(entry.made)}.`);
  results.addPage("Feedback", `/submissions/${entry.id}/feedback`, true);
  return true;
}

function terms(standing: Standing, used: number): string {
  const attempts = standing.attempts ? `${count(Math.max(0, standing.attempts - used), "attempt")} left` : "";
  return [due(standing), `${points(standing.points)} points`, attempts].filter(Boolean).join(" · ");
}

export async function exerciseScreen(overview: Overview, id: string, leaving: AbortSignal): Promise<HTMLElement> {
  const exercise = await ask<Exercise>("GET", exercisePath(id));
  const { standing } = exercise;
  const submissions = new Submissions(() => ask("GET", `${exercisePath(id)}/submissions`), leaving);
  await submissions.refresh();
  leaving.throwIfAborted();
  const editor = new Editor(exercise.draft.files ?? exercise.starter, exercise.provided, false, leaving);
  const saver = new Saver(editor, overview, id, exercise.draft, leaving);
  const results = new Results();
  const fileControls = [saver.status, ...fileButtons(editor, exercise)];
  if (overview.person.role === "player") {
    return layout([], editor, fileControls, saver.alert, new Runner(exercise, editor, results, leaving), results);
  }

  const statement = div("statement");
  statement.innerHTML = exercise.statement || "<p>This exercise has no statement.</p>"; // made from Markdown, whose own tags stay text
  const tabs = div("tabs");
  const showSide = (isStatement: boolean): void => {
    statement.hidden = !isStatement;
    submissions.element.hidden = isStatement;
    refill(tabs, tab("Statement", isStatement, () => showSide(true)), tab("Submissions", !isStatement, () => showSide(false)));
  };
  showSide(true);

  const send = submitter(id);
  let awaited = 0;
  const submit = async (): Promise<void> => {
    const left = standing.attempts - submissions.entries.length;
    if (left > 0 && !(await confirm(`You have ${count(left, "attempt")} left. Use one now?`, "Submit"))) {
      return;
    }
    const entry = await send(editor.files());
    awaited = entry.id;
    showSide(false);
    submissions.set([...submissions.entries.filter((other) => other.id !== entry.id), entry]);
  };
  const runner = new Runner(exercise, editor, results, leaving, button("Submit", submit, { title: "Hand in these files for a mark" }));
  const subtitle = div("faint");
  submissions.onChange = () => {
    fill(subtitle, terms(standing, submissions.entries.length));
    const entry = submissions.entries.find((other) => other.id === awaited);
    if (entry && !runner.isRunning) {
      results.clear(0);
      awaited = showEntry(results, entry) ? 0 : awaited;
    }
  };
  submissions.onChange();
  runner.onStart = () => {
    awaited = 0; // the panel is the run's now
  };
  const side = [h("h1", {}, standing.title), subtitle, standing.mistake && div("alert", standing.mistake), tabs, statement, submissions.element];
  return layout(side, editor, fileControls, saver.alert, runner, results);
}

export async function submissionScreen({ person }: Overview, id: number, leaving: AbortSignal): Promise<HTMLElement> {
  const fetchIt = (): Promise<Submission> => ask("GET", `/api/submissions/${id}`);
  let submission = await fetchIt();
  const exercise = await ask<Exercise>("GET", exercisePath(submission.exercise));
  leaving.throwIfAborted();
  const editor = new Editor(submission.files, exercise.provided, true, leaving);
  const results = new Results();
  const runner = new Runner(exercise, editor, results, leaving);
  const siblings = new Submissions(async () => {
    submission = await fetchIt();
    return submission.siblings;
  }, leaving, id);
  let isShown = false;
  siblings.onChange = () => {
    const entry = siblings.entries.find((other) => other.id === id);
    if (entry && !isShown) {
      isShown = showEntry(results, entry);
      setTimeout(() => editor.annotate(submission.annotations ?? [])); // once the editor is on the page, where it can scroll
    }
  };
  siblings.set(submission.siblings);
  runner.onStart = () => {
    isShown = true;
  };

  const restore = async (): Promise<void> => {
    if (await confirm("Replace your work on this exercise with these files?", "Replace")) {
      const path = `${exercisePath(submission.exercise)}/draft`;
      const { revision } = await ask<Draft>("GET", path);
      await ask("PUT", path, { revision, files: submission.files });
      location.hash = exerciseLink(submission.exercise);
    }
  };
  const isOwn = submission.author.id === person.id;
  const back = isOwn ? h("a", { href: exerciseLink(submission.exercise) }, "Back to your work") : h("a", { href: "#/gradebook" }, "Back to the gradebook");
  const side = [h("h1", {}, exercise.standing.title), div("faint", `Submitted by ${submission.author.name}`), h("p", {}, back), siblings.element];
  const fileControls = [span("saving faint", "Read only"), downloadButton(editor, submission.exercise), button("Edit a copy", restore, { className: "quiet" })];
  return layout(side, editor, fileControls, null, runner, results);
}
