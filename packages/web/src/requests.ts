import type { Topic } from "@fieldwork/canvas/canvas";
import type { Api } from "./api.ts";
import { RequestError, report } from "./failures.ts";
import { queryOf } from "./route.ts";

const TOKEN_KEY = "fieldwork-token";
const RETRY_MS = 1000;

/** Moves the token out of the address, so that whatever is copied from there can be shared, and goes on at `place`. */
export async function takeToken(place = ""): Promise<void> {
  const token = /^#token=([\w-]+)$/.exec(location.hash)?.[1];
  if (!token) return;
  history.replaceState(null, "", place.startsWith("#/") ? place : "#/");
  // An old token, such as one from the browser's history, must not replace the one that other tabs are using.
  const trial = localStorage.getItem(TOKEN_KEY) ? await send("overview", {}, token).catch(() => undefined) : undefined;
  if (trial?.status !== 401) localStorage.setItem(TOKEN_KEY, token);
}

const send = (path: string, init?: RequestInit, token = localStorage.getItem(TOKEN_KEY)): Promise<Response> =>
  fetch(`/api/${path}`, { ...init, headers: { Authorization: `Bearer ${token}` } });

async function ask<Output>(path: string, init?: RequestInit): Promise<Output> {
  const response = await send(path, init).catch(() => {
    throw new RequestError({
      message: "`fieldwork ui` does not answer.",
      hint: "Start it again with `fieldwork ui`.",
    });
  });
  const body = await response.json().catch(() => undefined);
  if (response.ok && body !== undefined) return body;
  if (typeof body?.error?.message === "string") throw new RequestError(body.error);
  throw new RequestError({
    message: `The reply to "${path.split("?")[0]}" cannot be read (HTTP ${response.status}).`,
    hint: "See that `fieldwork ui` is what listens at this address, then reload.",
  });
}

export const read = <Name extends keyof Api>(name: Name, input: Api[Name]["input"]): Promise<Api[Name]["output"]> =>
  ask(`${name}?${queryOf(input)}`);

/** A write that fails is shown, whatever its caller does with the error. */
export const write = <Name extends keyof Api>(name: Name, input: Api[Name]["input"]): Promise<Api[Name]["output"]> =>
  ask<Api[Name]["output"]>(name, { method: "POST", body: JSON.stringify(input) }).catch((error) =>
    Promise.reject(report(error)),
  );

export type ConnectionState = "connecting" | "open" | "lost" | "locked";

/** `open` tells every listener, since anything may have changed while nobody was listening. */
const listeners = new Set<(topic: string) => void>();

export function subscribe(topics: readonly Topic[], listener: () => void): () => void {
  const filtered = (topic: string): void => {
    if (topics.some((each) => topic === each || topic === "open")) listener();
  };
  listeners.add(filtered);
  return () => listeners.delete(filtered);
}

/** Follows the server's events while the page is in view. A browser allows few connections, so a hidden tab holds none. */
export async function connect(onState: (state: ConnectionState) => void): Promise<never> {
  for (;;) {
    const hiding = new AbortController();
    document.addEventListener("visibilitychange", () => hiding.abort(), { signal: hiding.signal });
    if (!document.hidden) {
      const state = await listen(hiding.signal, onState).catch((): ConnectionState => "lost");
      if (!hiding.signal.aborted) onState(state);
    }
    if (!hiding.signal.aborted)
      await new Promise((resume) => {
        setTimeout(resume, RETRY_MS);
        hiding.signal.addEventListener("abort", resume);
      });
    hiding.abort();
  }
}

/** An `EventSource` cannot send a header, so the stream is read by hand. */
async function listen(signal: AbortSignal, onState: (state: ConnectionState) => void): Promise<ConnectionState> {
  const { status, body } = await send("events", { signal });
  if (status !== 200 || !body) return status === 401 ? "locked" : "lost";
  onState("open");
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const events = (rest + part.value).split("\n\n");
    rest = events.pop() ?? "";
    for (const event of new Set(events)) for (const listener of listeners) listener(event.replace("data: ", ""));
  }
  return "lost";
}
