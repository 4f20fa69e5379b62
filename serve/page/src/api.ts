// What the server says, and how to ask it.

export type Files = Record<string, string>;

export interface Person {
  id: number;
  role: "student" | "teacher" | "player";
  name: string;
  email: string;
  number: string;
  hasJoined: boolean;
}

export interface Mark {
  used: number;
  best: number;
  score: number | null;
  outOf: number;
  isPending: boolean;
}

/** Times are in Unix seconds, and 0 means no limit. */
export interface Limits {
  opens: number;
  closes: number;
  attempts: number;
}

export interface Standing extends Mark, Limits {
  id: string;
  title: string;
  points: number;
  state: "early" | "open" | "closed" | "broken";
  mistake: string;
}

export interface Overview {
  course: string;
  person: Person;
  exercises: Standing[];
}

export interface Draft {
  revision: number;
  files: Files | null;
}

export interface Preset {
  name: string;
  ranks: number;
  nodes: number;
  args: string;
  input: string;
}

export interface Exercise {
  standing: Standing;
  statement: string;
  starter: Files;
  provided: Files;
  presets: Preset[];
  draft: Draft;
  limits: { files: number; bytes: number; ranks: number };
}

export interface Annotation {
  file: string;
  line: number;
  isError: boolean;
  text: string;
  values: { name: string; value: string }[] | null;
}

export interface Outcome {
  verdict: string;
  summary: string;
  details: string;
  annotations: Annotation[] | null;
  report: string;
  feedback: string;
  written: Files | null;
  seed: number;
}

export interface Printed {
  rank: number;
  text: string;
  isStderr?: boolean;
}

export interface RunEvent {
  place?: number;
  stage?: "building" | "running" | "testing";
  printed?: Printed[];
  end?: Outcome;
}

export interface Entry {
  id: number;
  made: number;
  isPending: boolean;
  verdict: string;
  score: number | null;
  outOf: number;
  place: number;
}

export interface Submission {
  exercise: string;
  author: Person;
  files: Files;
  annotations: Annotation[] | null;
  siblings: Entry[];
}

export interface Schedule extends Limits {
  exercise: string;
  person: number;
}

export interface Failure {
  verdict: string;
  meaning: string;
  case: string;
  students: number;
  example: number;
}

export interface Class {
  students: (Person & { marks: Record<string, Mark> })[];
  exercises: Standing[];
  schedules: Schedule[];
  failures: Record<string, Failure[]>;
  pending: number;
}

export interface Links {
  links: { name: string; link: string }[];
  csv: string;
}

/** The server has answered, and said no. */
export class Refusal extends Error {
  constructor(message: string, readonly status: number) {
    super(message);
  }
}

export function explain(error: unknown): string {
  if (error instanceof TypeError || error instanceof DOMException) {
    return "The server cannot be reached.";
  }
  return error instanceof Error ? error.message : String(error);
}

const headers: Record<string, string> = {};

/** Keeps this tab from acting for someone who signs in with another. */
export function actAs(person: Person): void {
  headers["Wrun-Person"] = String(person.id);
}

export function exercisePath(id: string): string {
  return `/api/exercises/${encodeURIComponent(id)}`;
}

export async function send(method: string, path: string, sent?: unknown, signal = AbortSignal.timeout(30_000)): Promise<Response> {
  const body = sent instanceof Blob ? sent : JSON.stringify(sent);
  const response = await fetch(path, { method, headers, body, signal });
  if (response.ok) {
    return response;
  }
  const isOurs = response.headers.get("Content-Type")?.startsWith("text/plain");
  const message = isOurs ? await response.text() : `The server cannot be reached: its proxy says ${response.status}.`;
  throw new Refusal(message.trim(), response.status);
}

export async function ask<T>(method: string, path: string, sent?: unknown): Promise<T> {
  const response = await send(method, path, sent);
  return (await response.json()) as T;
}

/** Reads an answer that has a JSON value a line, as it arrives. */
export async function* events(response: Response): AsyncGenerator<RunEvent> {
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader();
  let partial = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    const lines = (partial + read.value).split("\n");
    partial = lines.pop() ?? "";
    yield* lines.map((line) => JSON.parse(line) as RunEvent);
  }
}
