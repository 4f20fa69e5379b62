// Saves work as it is typed. The server takes only an edit of its latest revision, so two tabs cannot overwrite each other
// unasked. Until it has, the browser keeps a copy.

import { ask, type Draft, exercisePath, explain, type Files, type Overview, Refusal } from "./api";
import { alertBox, button, div, fill, h } from "./dom";
import type { Editor } from "./editor";

/** Work that the server may not have. */
interface Unsaved {
  revision: number;
  files: Files;
  /** What was sent last without an answer. */
  sent: Files | null;
}

function isSame(a: Files | null, b: Files | null): boolean {
  return a !== null && b !== null && Object.keys({ ...a, ...b }).every((name) => a[name] === b[name]);
}

export class Saver {
  readonly status = h("span", { className: "saving faint", role: "status" });
  readonly alert = alertBox();

  private readonly path: string;
  private readonly key: string;
  private revision: number;
  private sent: Files | null = null;
  /** The copy in the browser's storage, as this tab has written or read it. It is null when all is saved. */
  private copy: string | null;
  private isBusy = false;
  private isInConflict = false;
  private timer = 0;

  constructor(private readonly editor: Editor, { course, person }: Overview, id: string, draft: Draft, private readonly leaving: AbortSignal) {
    this.path = `${exercisePath(id)}/draft`;
    this.key = JSON.stringify([course, person.id, person.name, id]);
    this.revision = draft.revision;
    // The tab's own copy outlives a reload, and the shared one outlives the tab.
    this.copy = sessionStorage.getItem(this.key) ?? localStorage.getItem(this.key);
    if (this.copy !== null) {
      const unsaved = JSON.parse(this.copy) as Unsaved;
      this.revision = unsaved.revision;
      this.sent = unsaved.sent;
      editor.load(unsaved.files);
      this.saveIn(0);
    }
    editor.onEdit = () => this.edited();
    leaving.addEventListener("abort", () => this.save());
    addEventListener("focus", () => this.catchUp(), { signal: leaving });
    addEventListener("beforeunload", (event) => this.warnIfStuck(event), { signal: leaving });
  }

  private edited(): void {
    this.keepCopy();
    if (!this.isInConflict) {
      this.tell("Saving…");
      this.saveIn(400);
    }
  }

  private saveIn(milliseconds: number): void {
    this.timer ||= setTimeout(() => this.save(), milliseconds);
  }

  private keepCopy(): void {
    const unsaved: Unsaved = { revision: this.revision, files: this.editor.files(), sent: this.sent };
    this.copy = JSON.stringify(unsaved);
    try {
      sessionStorage.setItem(this.key, this.copy);
      localStorage.setItem(this.key, this.copy);
    } catch {
      // The storage is full. The work is still sent, and leaving before that is warned of.
    }
  }

  private dropCopy(): void {
    for (const storage of [sessionStorage, localStorage]) {
      if (storage.getItem(this.key) === this.copy) { // or else another tab has written it since
        storage.removeItem(this.key);
      }
    }
    this.copy = null;
  }

  private async save(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = 0;
    if (this.copy === null || this.isBusy || this.isInConflict) {
      return;
    }
    this.isBusy = true;
    try {
      await this.send();
    } catch (error) {
      this.failed(error);
    }
    this.isBusy = false;
  }

  private async send(): Promise<void> {
    const files = this.editor.files();
    const unanswered = this.sent;
    this.sent ??= files;
    this.keepCopy();
    // What may have arrived goes again first, so that it is never taken for another tab's.
    const sent = unanswered ?? files;
    const { isSaved, draft } = await ask<{ isSaved: boolean; draft: Draft }>("PUT", this.path, { revision: this.revision, files: sent });
    this.sent = null;
    if (!isSaved) {
      this.offerChoice(draft);
      return;
    }
    this.revision = draft.revision;
    fill(this.alert);
    if (isSame(sent, this.editor.files())) {
      this.dropCopy();
      this.tell("Saved");
    } else {
      this.edited();
    }
  }

  private failed(error: unknown): void {
    const isFinal = error instanceof Refusal && [400, 413].includes(error.status);
    this.tell("Not saved", "fail");
    fill(this.alert, explain(error), " This browser keeps your work until it can be saved.");
    if (isFinal) {
      this.sent = null;
      this.keepCopy();
    } else if (!this.leaving.aborted) {
      this.saveIn(2000);
    }
  }

  private offerChoice(theirs: Draft): void {
    const settle = (change: () => void) => (): void => {
      this.isInConflict = false;
      this.revision = theirs.revision;
      fill(this.alert);
      change();
      this.editor.focus();
    };
    const takeTheirs = (): void => {
      this.editor.load(theirs.files ?? {});
      this.dropCopy();
      this.tell("Saved");
    };
    this.isInConflict = true;
    this.tell("Not saved", "fail");
    fill(this.alert, div("row", "This work has also been changed in another tab or browser. Which do you want to keep?",
      button("Keep this one", settle(() => this.edited())), button("Take the other", settle(takeTheirs))));
  }

  /** Shows what another tab has saved, if there is nothing here to lose. */
  private async catchUp(): Promise<void> {
    const latest = await ask<Draft>("GET", this.path).catch(() => null); // without it, the next save finds out
    if (latest?.files && latest.revision > this.revision && this.copy === null) {
      this.revision = latest.revision;
      this.editor.load(latest.files);
      this.tell("Updated from another tab");
    }
  }

  private warnIfStuck(event: Event): void {
    if (this.copy !== null && localStorage.getItem(this.key) !== this.copy) {
      event.preventDefault();
    }
  }

  private tell(text: string, tone = "faint"): void {
    this.status.className = `saving ${tone}`;
    fill(this.status, text);
  }
}
