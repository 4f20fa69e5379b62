// The teacher's list of students, and their links.

import { ask, type Class, type Links, type Person } from "./api";
import { button, confirm, div, download, fill, h, refill, row, span, table, uploadButton } from "./dom";
import { count } from "./words";

function linksCard({ links, csv }: Links): HTMLElement {
  if (links.length === 0) {
    return div("card", "All of these were on the roster already, and keep their links.");
  }
  const save = (): void => download("links.csv", new Blob([csv], { type: "text/csv" }));
  return div("card",
    div("row", h("h3", {}, count(links.length, "new link")), span("faint spread", "Save them now: they cannot be shown again."), button("Download links", save, { className: "primary" })),
    div("scroller gradebook", table(["Student", "Link"], links.map(({ name, link }) => row(name, span("link", link))))));
}

export async function rosterScreen(): Promise<HTMLElement> {
  const pasted = h("textarea", { rows: 4, ariaLabel: "Roster", placeholder: "Paste rows from a spreadsheet: names, with emails or ids if you have them" });
  const handedOut = h("div", { role: "status" });
  const list = div("");

  const handOut = async (path: string, sent: unknown): Promise<void> => {
    handedOut.prepend(linksCard(await ask<Links>("POST", path, sent)));
    handedOut.querySelector("button")?.focus();
    await look();
  };
  const replace = async (students: Person[], whose: string): Promise<void> => {
    if (await confirm(`Replace the link of ${whose}? The old one stops working, and its browsers are signed out. The work stays.`, "Replace")) {
      await handOut("/api/links", students.map(({ id }) => id));
    }
  };
  const remove = async ({ id, name }: Person): Promise<void> => {
    if (await confirm(`Take ${name} off the roster? The work is kept, and comes back if you add them again.`, "Remove")) {
      await ask("DELETE", `/api/students/${id}`);
      await look();
    }
  };
  const studentRow = (s: Person): HTMLTableRowElement => row(s.name, s.email, s.number, span(s.hasJoined ? "pass" : "faint", s.hasJoined ? "yes" : "not yet"),
    div("row",
      button("New link", () => replace([s], s.name), { ariaLabel: `New link for ${s.name}` }),
      button("Remove", () => remove(s), { ariaLabel: `Remove ${s.name}` })));
  const look = async (): Promise<void> => {
    const { students } = await ask<Class>("GET", "/api/class");
    if (students.length === 0) {
      fill(list, div("empty", "There is no student yet."));
      return;
    }
    refill(list, h("h2", {}, `${count(students.length, "student")} `, button("New links for all", () => replace(students, "every student"), { className: "quiet" })),
      div("scroller", table(["Name", "Email", "Id", "Has signed in", "Actions"], students.map(studentRow))));
  };
  const addPasted = async (): Promise<void> => {
    await handOut("/api/students", new Blob([pasted.value]));
    pasted.value = "";
  };

  await look();
  const upload = uploadButton("Upload a CSV file", "", false, ([file]) => handOut("/api/students", file));
  return div("sheet", h("h1", {}, "Students"), pasted, div("row", button("Add students", addPasted, { className: "primary" }), upload), handedOut, list);
}
