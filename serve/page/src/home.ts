// The list of exercises, with due dates and marks.

import { ask, type Overview, type Standing } from "./api";
import { alertBox, div, h, poll, refill, row, span, table } from "./dom";
import { due, exerciseLink, points, score } from "./words";

function exerciseRow(e: Standing): HTMLTableRowElement {
  const isShut = e.state === "early" || e.state === "broken";
  const title = isShut ? span("faint", e.title) : h("a", { href: exerciseLink(e.id) }, e.title);
  const attempts = e.attempts ? `${e.used} of ${e.attempts}` : String(e.used);
  return row(div("", title, e.mistake && div("alert", e.mistake)), span("faint", due(e)), attempts, score(e));
}

function summary({ exercises }: Overview): HTMLElement {
  if (exercises.length === 0) {
    return div("empty", "There is no exercise yet.");
  }
  const earned = exercises.reduce((sum, e) => sum + (e.score ?? 0), 0);
  const most = exercises.reduce((sum, e) => sum + e.points, 0);
  return div("",
    h("p", { className: "faint" }, `${points(earned)} of ${points(most)} points so far. Your best submission counts.`),
    div("scroller", table(["Exercise", "When", "Attempts", "Mark"], exercises.map(exerciseRow))));
}

export function homeScreen(overview: Overview, leaving: AbortSignal): HTMLElement {
  const list = div("", summary(overview));
  const alert = alertBox();
  poll(leaving, 5, alert, async () => {
    const now = await ask<Overview>("GET", "/api/overview");
    if (JSON.stringify(now) !== JSON.stringify(overview)) {
      overview = now;
      refill(list, summary(now));
    }
  });
  return div("sheet", h("h1", {}, "Exercises"), alert, list);
}
