// Marks lines in the editor, with what is wrong written under each. A mark moves with its line, and goes when that is edited.

import { type EditorState, type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import type { Annotation } from "./api";
import { div } from "./dom";

class Remark extends WidgetType {
  constructor(private readonly annotation: Annotation) {
    super();
  }

  toDOM(): HTMLElement {
    const { isError, text, values } = this.annotation;
    const said = (values ?? []).map(({ name, value }) => div("", value.startsWith("(") ? name + value : `${name} = ${value}`));
    return div(isError ? "annotation wrong" : "annotation", text, div("values", ...said));
  }
}

export const annotate = StateEffect.define<Annotation[]>();

function decorate(state: EditorState, annotations: Annotation[]): DecorationSet {
  const ranges: Range<Decoration>[] = [];
  for (const annotation of annotations) {
    const line = state.doc.line(Math.max(1, Math.min(annotation.line, state.doc.lines)));
    ranges.push(Decoration.line({ class: annotation.isError ? "wrong" : "doubtful" }).range(line.from));
    ranges.push(Decoration.widget({ widget: new Remark(annotation), block: true, side: 1 }).range(line.to));
  }
  return Decoration.set(ranges, true);
}

export const annotations = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, change) {
    const before = change.startState.doc;
    const isUntouched = (at: number): boolean => !change.changes.touchesRange(before.lineAt(at).from, before.lineAt(at).to);
    const fresh = change.effects.find((effect) => effect.is(annotate));
    return fresh ? decorate(change.state, fresh.value) : marks.update({ filter: isUntouched }).map(change.changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});
