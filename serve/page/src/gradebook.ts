// The teacher's live table of marks, and the commonest failures.

import { ask, type Class, exercisePath, type Failure, type Standing } from "./api";
import { alertBox, button, confirm, div, fill, h, poll, refill, row, span, table } from "./dom";
import { count, points, score, submissionLink } from "./words";

function marks({ students, exercises }: Class): HTMLElement {
  if (students.length === 0) {
    return div("empty", "There is no student yet. ", h("a", { href: "#/students" }, "Add the roster."));
  }
  const rows = students.map((student) => {
    const own = exercises.map((e) => student.marks[e.id]);
    const cells = own.map((mark) => (mark ? h("a", { href: submissionLink(mark.best), title: count(mark.used, "attempt") }, score(mark)) : span("faint", "–")));
    const total = own.reduce((sum, mark) => sum + (mark?.score ?? 0), 0);
    return row(student.name, points(total), ...cells);
  });
  return table(["Student", "Total", ...exercises.map((e) => e.id)], rows);
}

function failureItem(f: Failure): HTMLElement {
  return h("li", {}, `${count(f.students, "student")}: `, h("strong", { className: "fail" }, f.verdict), f.case && ` in “${f.case}”`, ". ",
    span("faint", f.meaning), " ", h("a", { href: submissionLink(f.example) }, "Open one"));
}

function exerciseCard(c: Class, e: Standing, onRegraded: () => Promise<void>): HTMLElement | false {
  const submitted = c.students.flatMap((student) => student.marks[e.id] ?? []);
  const full = submitted.filter((mark) => mark.score !== null && mark.score >= mark.outOf);
  const failures = (c.failures[e.id] ?? []).slice(0, 5);
  const regrade = async (): Promise<void> => {
    if (await confirm(`Grade every submission to “${e.title}” again, by the exercise as it is now?`, "Regrade")) {
      await ask("POST", `${exercisePath(e.id)}/regrade`);
      await onRegraded();
    }
  };
  const heading = div("row", h("h3", {}, e.title), span("faint spread", `${submitted.length} submitted, ${full.length} with full marks`),
    button("Regrade", regrade, { ariaLabel: `Regrade ${e.id}` }));
  const isWorthShowing = submitted.length > 0 || e.mistake !== "";
  return isWorthShowing && div("card", heading, e.mistake && div("alert", e.mistake), failures.length > 0 && h("ul", {}, ...failures.map(failureItem)));
}

export async function gradebookScreen(leaving: AbortSignal): Promise<HTMLElement> {
  const book = h("div", { className: "scroller gradebook", tabIndex: 0, role: "region", ariaLabel: "Marks" });
  const cards = div("");
  const status = h("span", { className: "faint spread", role: "status" });
  const alert = alertBox();
  let shown = "";
  const look = async (): Promise<void> => {
    const c = await ask<Class>("GET", "/api/class");
    if (JSON.stringify(c) === shown) {
      return;
    }
    shown = JSON.stringify(c);
    const all = c.exercises.map((e) => exerciseCard(c, e, look));
    refill(book, marks(c));
    refill(cards, ...all, !all.some(Boolean) && div("empty", "Nothing has been submitted yet."));
    fill(status, c.pending > 0 ? `${count(c.pending, "submission")} to grade.` : "All is graded. Each student’s best submission counts.");
  };
  await look();
  poll(leaving, 2, alert, look);
  const file = (href: string, text: string): HTMLElement => h("a", { href, className: "button", download: "" }, text);
  return div("sheet wide", h("h1", {}, "Gradebook"), div("row", status, file("/marks.csv", "Download marks"), file("/sources.zip", "Download sources")),
    alert, book, h("h2", {}, "How the latest submissions fail"), cards);
}
