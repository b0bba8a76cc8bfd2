import { resolve } from "node:path";
import type { Person } from "@fieldwork/operations/person";
import { interruptibly } from "./terminal/interrupt.ts";
import { print, printJson } from "./terminal/output.ts";
import { statusLines, withStatus } from "./terminal/status.ts";

/** The person at this process's terminal. What few commands need is loaded only when one asks for it. */
export function personAtTerminal(json: boolean): Person {
  const person: Person = {
    cwd: ".",
    json,
    launcher: { node: process.execPath, program: resolve(process.argv[1] ?? "") },
    print: (text) => print(process.stdout, text, person.cwd),
    printJson,
    tell: (text) => print(process.stderr, text, person.cwd),
    isPiped: () => !process.stdout.isTTY,
    whenUnread() {
      const unread = new AbortController();
      process.stdout.once("error", () => unread.abort());
      return unread.signal;
    },
    statusLines,
    withStatus,
    canAsk: () => !json && process.stdin.isTTY === true && process.stderr.isTTY === true,
    ask: async (...args) => (await import("./terminal/prompt.ts")).ask(...args),
    choose: async (...args) => (await import("./terminal/prompt.ts")).choose(...args),
    answerLines: async (...args) => (await import("./terminal/json-lines.ts")).answerLines(...args),
    answerRequests: async (given) => (await import("./agent-turn.ts")).answerRequests(given, person),
    interruptibly,
    async serveMcp(session) {
      // Standard output is the protocol's, so a failure goes to standard error.
      person.json = false;
      return (await import("./mcp.ts")).serveMcp(session, person.model);
    },
    serveHttp: async (...args) => (await import("./http/server.ts")).listen(...args),
    reviewPage: async (sheet) => (await import("./http/review-page.ts")).reviewPage(sheet),
  };
  return person;
}
