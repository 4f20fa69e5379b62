// A person's submissions to an exercise, kept up to date while any is waiting.

import { ask, type Entry, exercisePath, type Files, Refusal } from "./api";
import { alertBox, div, h, poll, refill, row, span, table } from "./dom";
import { date, score, submissionLink } from "./words";

export function progress(entry: Entry): string {
  if (entry.verdict === "not-graded") {
    return "The server has failed, and will try again.";
  }
  return entry.place ? `Number ${entry.place} in the queue.` : "Being graded…";
}

export class Submissions {
  readonly element: HTMLElement;
  /** Is called when the list has changed. */
  onChange = (): void => {};
  entries: Entry[] = [];

  private readonly list = div("submissions");

  constructor(private readonly fetchEntries: () => Promise<Entry[]>, leaving: AbortSignal, private readonly current = 0) {
    const alert = alertBox();
    this.element = div("", alert, this.list);
    poll(leaving, 1, alert, async () => {
      if (this.entries.some((entry) => entry.isPending)) {
        await this.refresh();
      }
    });
  }

  async refresh(): Promise<void> {
    this.set(await this.fetchEntries());
  }

  set(entries: Entry[]): void {
    this.entries = entries;
    const rows = entries.map((entry, i) => this.rowOf(entry, i + 1)).reverse();
    refill(this.list, rows.length > 0 ? table(["Submitted", "Mark"], rows) : div("empty", "Nothing has been submitted yet."));
    this.onChange();
  }

  private rowOf(entry: Entry, number: number): HTMLTableRowElement {
    const link = h("a", { href: submissionLink(entry.id) }, `${number}. ${date(entry.made)}`);
    const element = row(link, entry.score === null ? span("faint", progress(entry)) : score(entry));
    element.ariaCurrent = entry.id === this.current ? "true" : null;
    return element;
  }
}

/** Returns a function that submits. After a lost answer it sends the same nonce again, so that no attempt is used twice. */
export function submitter(id: string): (files: Files) => Promise<Entry> {
  let unanswered = { nonce: "", text: "" };
  return async (files) => {
    const text = JSON.stringify(files);
    if (unanswered.text !== text) {
      unanswered = { nonce: crypto.getRandomValues(new Uint32Array(4)).join("-"), text };
    }
    try {
      const entry = await ask<Entry>("POST", `${exercisePath(id)}/submissions`, { nonce: unanswered.nonce, files });
      unanswered.text = "";
      return entry;
    } catch (error) {
      throw error instanceof Refusal ? error : new Error("The server has not answered, so this may not be submitted. Submit it again: it will count once.");
    }
  };
}
