// How CodeMirror is set up for a file.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { cpp } from "@codemirror/lang-cpp";
import { go } from "@codemirror/lang-go";
import { bracketMatching, HighlightStyle, indentOnInput, indentUnit, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { fortran } from "@codemirror/legacy-modes/mode/fortran";
import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { annotations } from "./annotations";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.processingInstruction], class: "token-keyword" },
  { tag: [tags.typeName, tags.standard(tags.variableName)], class: "token-type" },
  { tag: [tags.number, tags.bool, tags.null], class: "token-literal" },
  { tag: [tags.string, tags.character], class: "token-string" },
  { tag: tags.comment, class: "token-comment" },
  { tag: tags.function(tags.variableName), class: "token-function" },
]);

function language(name: string): Extension {
  if (/\.go$/i.test(name)) {
    return [go(), indentUnit.of("\t")];
  }
  if (/\.(f|for|f\d\d)$/i.test(name)) {
    return StreamLanguage.define(fortran);
  }
  if (/\.(c|cc|cpp|cxx|h|hh|hpp)$/i.test(name)) {
    return [cpp(), indentUnit.of("    ")];
  }
  return /^makefile$/i.test(name) ? indentUnit.of("\t") : [];
}

export function editing(name: string, isReadOnly: boolean): Extension {
  const keys = [...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap, indentWithTab];
  return [
    language(name),
    syntaxHighlighting(colours),
    lineNumbers(),
    highlightActiveLineGutter(),
    highlightSpecialChars(),
    history(),
    indentOnInput(),
    bracketMatching(),
    closeBrackets(),
    annotations,
    keymap.of(keys.filter(({ key }) => key !== "Mod-Enter")), // which runs the program
    EditorState.readOnly.of(isReadOnly),
    EditorView.contentAttributes.of({ "aria-label": `${name}. To leave the editor, press Escape and then Tab.` }),
  ];
}
