// Dates, scores and counts as people write them.

import type { Mark, Standing } from "./api";
import { span } from "./dom";

export function date(seconds: number): string {
  const time = new Date(seconds * 1000);
  const year = time.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return time.toLocaleString(undefined, { weekday: "short", day: "numeric", month: "short", year, hour: "2-digit", minute: "2-digit" });
}

export function count(n: number, thing: string): string {
  return `${n} ${thing}${n === 1 ? "" : "s"}`;
}

export function points(n: number): string {
  return String(Math.round(n * 100) / 100);
}

export function tone(score: number, outOf: number): string {
  if (score >= outOf) {
    return "pass";
  }
  return score > 0 ? "warn" : "fail";
}

export function score(mark: Pick<Mark, "score" | "outOf" | "isPending">): HTMLElement {
  if (mark.score === null) {
    return span("faint", mark.isPending ? "waiting" : "–");
  }
  return span(tone(mark.score, mark.outOf), `${points(mark.score)}/${points(mark.outOf)}`, mark.isPending && " …");
}

export function due(s: Standing): string {
  const dueDate = s.closes ? `Due ${date(s.closes)}` : "No due date";
  return { early: `Opens ${date(s.opens)}`, open: dueDate, closed: `Closed ${date(s.closes)}`, broken: "Not ready" }[s.state];
}

export function exerciseLink(id: string): string {
  return `#/exercise/${encodeURIComponent(id)}`;
}

export function submissionLink(id: number): string {
  return `#/submission/${id}`;
}
