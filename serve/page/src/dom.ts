// Small parts that every screen is made of. Text always goes in as text, never as HTML.

import { explain } from "./api";

export type Child = Node | string | false | null | undefined;
type Tags = HTMLElementTagNameMap;

export function h<Tag extends keyof Tags>(tag: Tag, properties: Partial<Tags[Tag]> = {}, ...children: Child[]): Tags[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  fill(element, ...children);
  return element;
}

export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

/** Is fill for a part that is drawn anew while someone may be using it: the focus stays on the same control. */
export function refill(element: Element, ...children: Child[]): void {
  const controls = (): HTMLElement[] => [...element.querySelectorAll<HTMLElement>("a, button")];
  const identity = (control: Element): string | null => control.getAttribute("href") ?? control.ariaLabel ?? control.textContent;
  const focused = controls().find((control) => control === document.activeElement);
  fill(element, ...children);
  if (focused) {
    controls().find((control) => identity(control) === identity(focused))?.focus({ preventScroll: true });
  }
}

export function div(className: string, ...children: Child[]): HTMLDivElement {
  return h("div", { className }, ...children);
}

export function span(className: string, ...children: Child[]): HTMLSpanElement {
  return h("span", { className }, ...children);
}

export function label(text: string, control: HTMLElement): HTMLLabelElement {
  return h("label", {}, text, control);
}

export function option(value: string, text: string): HTMLOptionElement {
  return h("option", { value }, text);
}

export function table(headings: string[], rows: HTMLTableRowElement[]): HTMLTableElement {
  const head = h("tr", {}, ...headings.map((text) => h("th", { scope: "col" }, text)));
  return h("table", {}, h("thead", {}, head), h("tbody", {}, ...rows));
}

export function row(heading: Child, ...cells: Child[]): HTMLTableRowElement {
  return h("tr", {}, h("th", { scope: "row" }, heading), ...cells.map((cell) => h("td", {}, cell)));
}

/** Does something that the user has asked for, and says so if it fails. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    await dialog(explain(error), [h("button", { className: "primary" }, "Close")]);
  }
}

export function button(text: string, action: () => unknown, properties: Partial<HTMLButtonElement> = {}): HTMLButtonElement {
  return h("button", { type: "button", onclick: () => attempt(action), ...properties }, text);
}

export function tab(text: string, isChosen: boolean, choose: () => void): HTMLButtonElement {
  return button(text, choose, { className: "tab", ariaPressed: String(isChosen) });
}

/** Returns a button that lets the user choose files. */
export function uploadButton(text: string, className: string, multiple: boolean, take: (files: File[]) => unknown): HTMLElement {
  const input = h("input", { type: "file", multiple, hidden: true });
  input.onchange = async () => {
    await attempt(() => take([...(input.files ?? [])]));
    input.value = ""; // or choosing the same file again would do nothing
  };
  return span("", button(text, () => input.click(), { className }), input);
}

function dialog(text: string, buttons: HTMLButtonElement[], input?: HTMLInputElement): Promise<string> {
  const form = h("form", { method: "dialog" }, h("p", {}, text), input, div("row", ...buttons));
  const box = h("dialog", { ariaLabel: text }, form);
  document.body.append(box);
  box.showModal();
  return new Promise((resolve) => {
    box.onclose = () => {
      box.remove();
      resolve(box.returnValue);
    };
  });
}

export async function confirm(question: string, action: string, input?: HTMLInputElement): Promise<boolean> {
  const yes = h("button", { className: "primary", value: "yes" }, action);
  const no = h("button", { formNoValidate: true }, "Cancel");
  return (await dialog(question, [yes, no], input)) === "yes";
}

/** Returns "" if the user cancels. */
export async function prompt(question: string, action: string, value = ""): Promise<string> {
  const input = h("input", { value, required: true, ariaLabel: question, spellcheck: false });
  return (await confirm(question, action, input)) ? input.value.trim() : "";
}

export function download(name: string, content: Blob): void {
  const href = URL.createObjectURL(content);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Looks again and again until a screen is left. A look that fails is told in an alert, until one works. */
export function poll(leaving: AbortSignal, seconds: number, alert: HTMLElement, look: () => Promise<void>): void {
  setTimeout(async () => {
    if (leaving.aborted) {
      return;
    }
    try {
      await look();
      fill(alert);
    } catch (error) {
      fill(alert, `${explain(error)} What you see may be out of date.`);
    }
    poll(leaving, seconds, alert, look);
  }, seconds * 1000);
}

export function alertBox(): HTMLElement {
  return h("div", { className: "alert", role: "alert" });
}
