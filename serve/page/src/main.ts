// Chooses the screen by the address, and draws the bar above it.

import { actAs, ask, explain, type Overview, Refusal } from "./api";
import { button, div, fill, h, span } from "./dom";
import { gradebookScreen } from "./gradebook";
import { homeScreen } from "./home";
import { rosterScreen } from "./roster";
import { scheduleScreen } from "./schedule";
import { exerciseLink } from "./words";
import { exerciseScreen, submissionScreen } from "./workspace";

const top = document.getElementById("top")!;
const screen = document.getElementById("screen")!;
let leaving = new AbortController();

function message(title: string, text: string, ...controls: HTMLElement[]): HTMLElement {
  return div("sheet", h("h1", {}, title), h("p", {}, text), div("row", ...controls));
}

/** Starts afresh, as whoever is signed in now. */
function restart(): void {
  history.replaceState(null, "", "/");
  location.reload();
}

function switchScreen({ person }: Overview, token: string): HTMLElement {
  const change = async (): Promise<void> => {
    await ask("POST", `/api/join/${encodeURIComponent(token)}`);
    restart();
  };
  return message("This link is someone else’s", `You are signed in as ${person.name}. Switch only if you were given this link as your own.`,
    button("Stay as I am", restart, { className: "primary" }), button("Switch", change));
}

function drawTop({ course, person, exercises }: Overview): void {
  const places: Record<typeof person.role, string[][]> = {
    player: exercises.map((e) => [exerciseLink(e.id), e.title]),
    student: [["#/", "Exercises"]],
    teacher: [["#/", "Exercises"], ["#/gradebook", "Gradebook"], ["#/students", "Students"], ["#/schedule", "Schedule"]],
  };
  const links = places[person.role].map(([href, text]) => h("a", { href, ariaCurrent: href === (location.hash || "#/") ? "page" : null }, text));
  const signOut = async (): Promise<void> => {
    await ask("POST", "/api/leave");
    restart();
  };
  const isInClass = person.role !== "player";
  fill(top, h("strong", {}, `wrun · ${course}`), h("nav", {}, ...links),
    isInClass && span("faint", person.name, " ", button("Sign out", signOut, { className: "quiet" })));
}

async function choose(signal: AbortSignal): Promise<HTMLElement> {
  if (location.hash === "#/unknown-link") {
    return message("This link does not work", "It may have been cut short, or replaced by a newer one. Ask your teacher for yours. If you started this server, use the link that it printed last.");
  }
  const overview = await ask<Overview>("GET", "/api/overview");
  actAs(overview.person);
  if (overview.person.role === "player" && location.hash.length <= 2) {
    history.replaceState(null, "", exerciseLink("c"));
  }
  drawTop(overview);
  const [, name, argument = ""] = location.hash.split("/").map(decodeURIComponent);
  switch (name) {
    case "switch":
      return switchScreen(overview, argument);
    case "exercise":
      return exerciseScreen(overview, argument, signal);
    case "submission":
      return submissionScreen(overview, Number(argument), signal);
    case "gradebook":
      return gradebookScreen(signal);
    case "students":
      return rosterScreen();
    case "schedule":
      return scheduleScreen();
    default:
      return homeScreen(overview, signal);
  }
}

function failureScreen(error: unknown): HTMLElement {
  if (error instanceof Refusal && error.status === 401) {
    fill(top);
    return message("wrun", error.message);
  }
  return message("This cannot be shown", explain(error), button("Try again", show, { className: "primary" }));
}

async function show(): Promise<void> {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  fill(screen, h("p", { className: "empty", role: "status" }, "Loading…"));
  const content = await choose(signal).catch(failureScreen);
  if (!signal.aborted) {
    fill(screen, content);
    screen.focus({ preventScroll: true });
    document.title = `${content.querySelector("h1")?.textContent ?? "Playground"} · wrun`;
  }
}

addEventListener("hashchange", show);
void show();
