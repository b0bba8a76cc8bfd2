import type { Connection } from "@fieldwork/agents/mcp/connection";
import type { Launcher } from "@fieldwork/workspace/hooks/script";
import type { CanvasPage } from "./canvas/call.ts";
import type { ReviewSheet } from "./canvas/review-sheet.ts";
import type { Caller, Outcome } from "./operation.ts";

/** Whoever typed a command. The command line implements this, and an operation prints or asks only through it. */
export interface Person extends Caller {
  /** Whether `--json` was given. */
  json: boolean;
  /** How this process was started, for a hook to start it again. */
  launcher: Launcher;

  /** Writes to standard output, for what cannot wait for the result. */
  print(text: string): void;
  printJson(value: object): void;
  /** Writes to standard error. */
  tell(text: string): void;
  isPiped(): boolean;
  /** Aborts once nobody reads the output any more. */
  whenUnread(): AbortSignal;
  statusLines(): StatusLines;
  /** Shows the latest message of `work` in one line, if it takes long enough to wonder. */
  withStatus<T>(work: (show: (message: string) => void) => Promise<T>): Promise<T>;

  canAsk(): boolean;
  /** Asks until `read` makes something of the answer. Ctrl-C and Ctrl-D stop the command. */
  ask(question: string, read: (answer: string) => string | undefined): Promise<string>;
  /** Asks until the answer starts with one of `letters`. Enter alone gives `fallback`. */
  choose(question: string, letters: string, fallback?: string): Promise<string>;
  /** Answers each JSON line of standard input with one line. `answer` gets the texts under `keys`. */
  answerLines(keys: readonly string[], answer: (...texts: string[]) => Promise<object>): Promise<Outcome>;
  /** Takes the answers of `--model agent`, prints what comes next, and gives the exit code. */
  answerRequests(given: Answering): Promise<number>;
  /** Lets `work` wind down on Ctrl-C, instead of dying with its work half recorded. */
  interruptibly<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T>;

  /** Serves the table's tools on standard input and output, until the client leaves. */
  serveMcp(session: McpSession): Promise<void>;
  /** Serves the canvas and the table's HTTP calls. */
  serveHttp(page: CanvasPage, port: number | undefined): Promise<Listening>;
  /** A review as one self-contained HTML page. */
  reviewPage(sheet: ReviewSheet): Promise<string>;
}

export type Answering = { file?: string; job?: string; all?: boolean };

/** Rows on standard error that are redrawn in place, or logged now and then where there is no terminal. */
export interface StatusLines {
  readonly rows: Map<string, string>;
  /** Writes lasting text above the rows. */
  print(text: string): void;
  /** Logs the rows at once, if there is no terminal and this one has never been logged. */
  announce(key: string): void;
  close(): void;
}

export interface McpSession {
  /** What the agent must pass on to its user. */
  warning: string | undefined;
  /** `client` is the name that the MCP client gave itself. */
  connect(client: string | undefined): Connection;
}

export interface Listening {
  address: { url: string; port: number; token: string };
  close(): Promise<void>;
}
