// The buttons that add, rename, delete, upload and download files.

import { type Exercise, type Files, send } from "./api";
import { button, confirm, download, prompt, uploadButton } from "./dom";
import type { Editor } from "./editor";

const quiet = { className: "quiet" };

function checkName(editor: Editor, name: string): void {
  if (!/^[^\\:]{1,120}$/.test(name) || name.split("/").some((part) => ["", ".", ".."].includes(part))) {
    throw new Error(`“${name}” cannot be the name of a file.`);
  }
  if (editor.isProvided(name)) {
    throw new Error(`${name} is given with the exercise, and cannot be changed.`);
  }
}

async function askName(editor: Editor, action: string, old?: string): Promise<string> {
  const name = await prompt("The file’s name, such as grid.h", action, old);
  if (name === "" || name === old) {
    return "";
  }
  checkName(editor, name);
  if (editor.has(name)) {
    throw new Error(`There is a file named ${name} already.`);
  }
  return name;
}

async function add(editor: Editor): Promise<void> {
  const name = await askName(editor, "Add");
  if (name) {
    editor.put(name, "");
    editor.focus();
  }
}

async function rename(editor: Editor): Promise<void> {
  const old = editor.shown;
  checkName(editor, old);
  const name = await askName(editor, "Rename", old);
  if (name) {
    editor.put(name, editor.files()[old] ?? "");
    editor.remove(old);
  }
}

async function remove(editor: Editor): Promise<void> {
  const name = editor.shown;
  checkName(editor, name);
  if (Object.keys(editor.files()).length === 1) {
    throw new Error("This is your only file. Add another first.");
  }
  if (await confirm(`Delete ${name}?`, "Delete")) {
    editor.remove(name);
  }
}

async function textOf(file: File, limit: number): Promise<string> {
  if (file.size > limit) {
    throw new Error(`${file.name} is too large: your work can have ${limit / 1024} KiB.`);
  }
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not text in UTF-8. Unpack an archive first, or save the file as UTF-8.`);
  }
}

async function upload(editor: Editor, chosen: File[], { limits }: Exercise): Promise<void> {
  const own = chosen.filter((file) => chosen.length === 1 || !editor.isProvided(file.name));
  own.forEach((file) => checkName(editor, file.name));
  const texts = await Promise.all(own.map((file) => textOf(file, limits.bytes)));
  const replaced = own.map((file) => file.name).filter((name) => editor.has(name));
  if (replaced.length === 0 || (await confirm(`Replace ${replaced.join(", ")}?`, "Replace"))) {
    own.forEach((file, i) => editor.put(file.name, texts[i] ?? ""));
  }
}

/** One file needs no server, so it can be saved without a connection. */
async function save(files: Files, id: string): Promise<void> {
  const [first, ...others] = Object.entries(files);
  if (first && others.length === 0) {
    download(first[0], new Blob([first[1]]));
    return;
  }
  const response = await send("POST", "/api/zip", files);
  download(`${id}.zip`, await response.blob());
}

async function reset(editor: Editor, starter: Files): Promise<void> {
  if (await confirm("Replace all your files with those that you started from?", "Reset")) {
    editor.load(starter);
    editor.onEdit();
  }
}

export function downloadButton(editor: Editor, id: string): HTMLElement {
  return button("Download", () => save(editor.files(), id), quiet);
}

export function fileButtons(editor: Editor, exercise: Exercise): HTMLElement[] {
  return [
    button("New", () => add(editor), quiet),
    button("Rename", () => rename(editor), quiet),
    button("Delete", () => remove(editor), quiet),
    uploadButton("Upload", "quiet", true, (chosen) => upload(editor, chosen, exercise)),
    downloadButton(editor, exercise.standing.id),
    button("Reset", () => reset(editor, exercise.starter), quiet),
  ];
}
