// An editor of several files, each with its own history.

import { EditorState } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { annotate } from "./annotations";
import type { Annotation, Files } from "./api";
import { div, h, refill, tab } from "./dom";
import { editing } from "./editing";

export class Editor {
  readonly element = div("editor");
  readonly tabs = h("div", { role: "group", ariaLabel: "Files" });
  /** Is called after each change that the user makes. */
  onEdit = (): void => {};
  /** The name of the file that is shown. */
  shown = "";

  private readonly states = new Map<string, EditorState>();
  private marked = new Set<string>();
  private readonly view = new EditorView({
    parent: this.element,
    dispatchTransactions: (changes, view) => {
      view.update(changes);
      this.states.set(this.shown, view.state);
      if (changes.some((change) => change.docChanged)) {
        this.onEdit();
      }
    },
  });

  /** The teacher's provided files can be read, but are no part of the work. */
  constructor(files: Files, private readonly provided: Files, private readonly isReadOnly: boolean, leaving: AbortSignal) {
    this.load(files);
    leaving.addEventListener("abort", () => this.view.destroy());
  }

  /** Replaces all the files. */
  load(files: Files): void {
    this.states.clear();
    for (const [name, text] of [...Object.entries(files), ...Object.entries(this.provided)]) {
      this.create(name, text);
    }
    this.show(this.states.has(this.shown) ? this.shown : this.firstName());
  }

  files(): Files {
    const own = [...this.states].filter(([name]) => !this.isProvided(name));
    return Object.fromEntries(own.map(([name, state]) => [name, state.doc.toString()]));
  }

  has(name: string): boolean {
    return this.states.has(name);
  }

  isProvided(name: string): boolean {
    return Object.hasOwn(this.provided, name);
  }

  /** Adds or replaces a file, and shows it. */
  put(name: string, text: string): void {
    this.create(name, text);
    this.show(name);
    this.onEdit();
  }

  remove(name: string): void {
    this.states.delete(name);
    this.show(this.states.has(this.shown) ? this.shown : this.firstName());
    this.onEdit();
  }

  focus(): void {
    this.view.focus();
  }

  /** Replaces all marks, and brings the first error into view. */
  annotate(all: Annotation[]): void {
    for (const [name, state] of this.states) {
      const effects = annotate.of(all.filter(({ file }) => file === name));
      if (name === this.shown) {
        this.view.dispatch({ effects });
      } else {
        this.states.set(name, state.update({ effects }).state);
      }
    }
    this.marked = new Set(all.map(({ file }) => file));
    const first = all.find(({ isError, file }) => isError && this.has(file) && !this.isProvided(file));
    this.show(first?.file ?? this.shown);
    if (first) {
      const { doc } = this.view.state;
      const line = doc.line(Math.max(1, Math.min(first.line, doc.lines)));
      this.view.dispatch({ effects: EditorView.scrollIntoView(line.from, { y: "center" }) });
    }
  }

  private firstName(): string {
    const names = Object.keys(this.files());
    return names.find((name) => /\.(c|cc|cpp|cxx|go|f\d*)$/i.test(name)) ?? names[0] ?? "";
  }

  private create(name: string, doc: string): void {
    this.states.set(name, EditorState.create({ doc, extensions: editing(name, this.isReadOnly || this.isProvided(name)) }));
  }

  private show(name: string): void {
    this.shown = name;
    const state = this.states.get(name);
    if (state && state !== this.view.state) {
      this.view.setState(state);
      this.view.dispatch({ effects: EditorView.scrollIntoView(state.selection.main.head, { y: "center" }) });
    }
    refill(this.tabs, ...[...this.states.keys()].map((other) => this.tabOf(other)));
  }

  private tabOf(name: string): HTMLElement {
    const element = tab(this.isProvided(name) ? `${name} (given)` : name, name === this.shown, () => this.show(name));
    element.classList.toggle("marked", this.marked.has(name));
    return element;
  }
}
