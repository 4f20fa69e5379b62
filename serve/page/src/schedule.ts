// Where the teacher sets when exercises open and close, attempts and extensions.

import { ask, type Class, type Person, type Schedule, type Standing } from "./api";
import { attempt, button, div, fill, h, label, option, span } from "./dom";
import { count, date } from "./words";

function dateInput(name: string, seconds: number): HTMLInputElement {
  const input = h("input", { name, type: "datetime-local" });
  if (seconds) {
    const offset = new Date(seconds * 1000).getTimezoneOffset() * 60;
    input.valueAsNumber = Math.floor((seconds - offset) / 60) * 60_000;
  }
  return input;
}

function secondsOf(input: HTMLInputElement): number {
  return input.value ? new Date(input.value).getTime() / 1000 : 0;
}

function attemptsInput(name: string, attempts: number, placeholder: string): HTMLInputElement {
  return h("input", { name, type: "number", min: "1", max: "100", step: "1", placeholder, value: attempts ? String(attempts) : "" });
}

function form(action: () => Promise<void>, ...controls: HTMLElement[]): HTMLFormElement {
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    void attempt(action);
  };
  return h("form", { className: "row", onsubmit }, ...controls);
}

/** One exercise's settings. */
class Card {
  readonly element: HTMLElement;
  private readonly granted = h("ul");

  constructor(private readonly exercise: Standing, private readonly students: Person[], private schedules: Schedule[]) {
    const extensions = h("details", { open: schedules.some((s) => s.person !== 0) }, h("summary", {}, "Extensions"), this.granted, this.extensionForm());
    this.element = div("card", h("h3", {}, exercise.title, " ", span("faint", exercise.id)), exercise.mistake && div("alert", exercise.mistake),
      this.classForm(), students.length > 0 && extensions);
    this.drawGranted();
  }

  private async set(person: number, opens: number, closes: number, attempts: number): Promise<void> {
    const schedule: Schedule = { exercise: this.exercise.id, person, opens, closes, attempts };
    await ask("PUT", "/api/schedules", schedule);
    this.schedules = [...this.schedules.filter((s) => s.person !== person), schedule];
    this.drawGranted();
  }

  private classSchedule(): Schedule | undefined {
    return this.schedules.find((s) => s.person === 0);
  }

  private classForm(): HTMLElement {
    const now = this.classSchedule();
    const opens = dateInput("opens", now?.opens ?? 0);
    const closes = dateInput("closes", now?.closes ?? 0);
    const attempts = attemptsInput("attempts", now?.attempts ?? 0, "any");
    const status = h("span", { role: "status" });
    const save = async (): Promise<void> => {
      await this.set(0, secondsOf(opens), secondsOf(closes), Number(attempts.value));
      fill(status, span("pass", "Saved"));
    };
    const element = form(save, label("Opens", opens), label("Closes", closes), label("Attempts", attempts), h("button", {}, "Save"), status);
    element.oninput = () => fill(status, span("warn", "Not saved"));
    return element;
  }

  private extensionForm(): HTMLElement {
    const student = h("select", { name: "student" }, ...this.students.map((s) => option(String(s.id), `${s.name} ${s.number}`)));
    const until = dateInput("until", 0);
    const more = attemptsInput("more", 0, "0");
    const grant = async (): Promise<void> => {
      const { closes = 0, attempts = 0 } = this.classSchedule() ?? {};
      const isLater = closes > 0 && secondsOf(until) > closes;
      const isMore = attempts > 0 && more.value !== "";
      if (!isLater && !isMore) {
        throw new Error("That would change nothing. An extension closes later than the class’s date, or adds to the class’s limit on attempts.");
      }
      await this.set(Number(student.value), 0, secondsOf(until), Number(more.value));
    };
    return form(grant, label("Student", student), label("Until", until), label("More attempts", more), h("button", {}, "Grant"));
  }

  private drawGranted(): void {
    const items = this.schedules.map(({ person, closes, attempts }) => {
      const student = this.students.find(({ id }) => id === person);
      const terms = [closes && `until ${date(closes)}`, attempts && count(attempts, "more attempt")].filter(Boolean).join(", ");
      const withdraw = button("Withdraw", () => this.set(person, 0, 0, 0), { className: "quiet" });
      return student && terms && h("li", {}, `${student.name}: ${terms} `, withdraw);
    });
    fill(this.granted, ...items);
  }
}

export async function scheduleScreen(): Promise<HTMLElement> {
  const { exercises, students, schedules } = await ask<Class>("GET", "/api/class");
  const cards = exercises.map((e) => new Card(e, students, schedules.filter((s) => s.exercise === e.id)).element);
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  return div("sheet", h("h1", {}, "Schedule"), h("p", { className: "faint" }, `An empty field sets no limit. Times are in your zone, ${zone}; students see their own.`), ...cards);
}
