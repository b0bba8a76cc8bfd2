import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { asFieldworkError, FieldworkError } from "@fieldwork/core/errors";
import { LIMITS } from "@fieldwork/core/limits";
import { Repository } from "@fieldwork/store/git/repository";
import { CONFIG_FILE } from "@fieldwork/store/layout";
import { isFailure } from "@fieldwork/tripwires/loops";
import * as z from "zod/mini";
import type { AgentName } from "../setup/agents.ts";
import type { Workspace } from "../workspace.ts";
import { personsPart } from "./persons-commands.ts";
import { Session } from "./session.ts";

const text = z.optional(z.nullable(z.string()));

/** What Claude Code, Codex and Cursor send. They agree on all but a few names. */
const hookEvent = z.object({
  hook_event_name: z.string(),
  session_id: text,
  conversation_id: text,
  agent_id: text,
  cwd: text,
  tool_name: text,
  tool_input: z.optional(z.unknown()),
  tool_response: z.optional(z.unknown()),
  tool_output: z.optional(z.unknown()),
  error: z.optional(z.unknown()),
  error_message: text,
});

type HookEvent = z.infer<typeof hookEvent>;

/** `context` is for the model. `deny` refuses one call, `ask` puts it to the person, and `stop` ends the agent's turn. */
export interface Answer {
  event: string;
  context?: string;
  deny?: string;
  ask?: string;
  stop?: string;
}

const WRITES = /^(?:Write|Edit|MultiEdit|NotebookEdit|EditNotebook|StrReplace|Delete)$/;
const PATH_KEYS = ["file_path", "notebook_path", "target_notebook", "path"];
const PATCHED = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)/gm;
/** These differ from one call to the next although nothing else does. */
const INCIDENTAL = /^(?:description|justification|timeout|duration(?:_?ms|Seconds)?|totalDurationMs)$/i;
const HEADER = /^(?:Chunk ID|Wall time): .*$/gm;
/** A failure is the same one however long it took. In any other result, the time may be the point. */
const TIMINGS = /\b\d+(?:\.\d+)? ?(?:ms|s|seconds)\b/g;

const isRecord = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

const commandOf = ({ tool_input }: HookEvent): string =>
  [isRecord(tool_input) ? tool_input.command : tool_input].flat().join("\n");

function filesWritten(event: HookEvent, otherwise: string): string[] {
  const { tool_name, tool_input, cwd } = event;
  const input = isRecord(tool_input) ? tool_input : {};
  const named = WRITES.test(tool_name ?? "") ? PATH_KEYS.map((key) => input[key]) : [];
  const command = commandOf(event);
  const isPatch = /apply_?patch/i.test(`${tool_name} ${command.slice(0, 200)}`);
  const patched = isPatch ? [...command.matchAll(PATCHED)].map(([, path]) => path) : [];
  return [...named, ...patched].flatMap((path) => (typeof path === "string" ? resolve(cwd || otherwise, path) : []));
}

/** The values in it as plain text, in which the loop wires can read a sleep, a status or a verdict. */
function plain(value: unknown, levels: number = LIMITS.nesting): string {
  if (levels < 0) return "";
  if (!isRecord(value)) return value === undefined || value === null || value === false ? "" : String(value);
  const kept = Object.entries(value).filter(([key]) => !INCIDENTAL.test(key));
  return kept
    .map(([, each]) => plain(each, levels - 1))
    .filter(Boolean)
    .join("; ");
}

/** Answers one event of a coding agent's hooks. It calls no model, so it can never start that agent again. */
export async function answerHook(cwd: string, agent: AgentName, input: string): Promise<Answer> {
  const event = readEvent(input);
  const name = event.hook_event_name;
  const repository = await Repository.find(cwd);
  // The branch that is checked out may have no workspace.
  if (!existsSync(join(repository.root, CONFIG_FILE))) return { event: name };
  const session = new Session(repository, event.conversation_id ?? event.session_id ?? "", event.agent_id ?? "");
  const opened = async <T>(work: (workspace: Workspace) => Promise<T>): Promise<T> =>
    (await import("../workspace.ts")).inWorkspace(cwd, work);
  switch (name.toLowerCase()) {
    case "sessionstart": {
      const [{ prime }, { relinkSkills }] = await Promise.all([import("./prime.ts"), import("../setup/skills.ts")]);
      relinkSkills(repository, agent);
      return {
        event: name,
        context: await opened(async (workspace) => (await prime(workspace, { as: agent })).text).catch(told),
      };
    }
    case "userpromptsubmit":
    case "beforesubmitprompt":
      session.reset();
      return { event: name };
    case "pretooluse": {
      const { stopped } = session;
      if (stopped) return { event: name, deny: stopped, stop: stopped };
      // Codex gives a patch as this tool's command. A manual that it edits may well name any of ours.
      const part = event.tool_name === "apply_patch" ? undefined : personsPart(commandOf(event), agent);
      if (part === "ruling") return { event: name, deny: `Fieldwork: only a person does that. ${LEAVE_IT}` };
      if (part) return toPerson(name, agent, "this command is a person's decision.");
      const files = filesWritten(event, repository.top);
      if (files.length === 0) return { event: name };
      const { vetWrites } = await import("./writes.ts");
      // Whatever keeps the policies from being read refuses the write.
      return opened((workspace) => vetWrites(workspace, agent, files)).then(
        (doubt) => (doubt ? toPerson(name, agent, doubt) : { event: name }),
        (error) => ({ event: name, deny: told(error) }),
      );
    }
    case "posttooluse":
    case "posttoolusefailure": {
      const { tool_name, tool_input, tool_response, tool_output, error, error_message } = event;
      const failure = plain(error ?? error_message);
      const said = (failure ? `failed: ${failure}` : plain(tool_response ?? tool_output)).replace(HEADER, "");
      const step = { action: `${tool_name}; ${plain(tool_input)}`, observation: said };
      const loop = session.record(isFailure(step) ? { ...step, observation: said.replace(TIMINGS, "") } : step);
      if (!loop) return { event: name };
      const nudge = `Fieldwork: you seem to be in a loop. ${loop.message} Try something else, or tell the user what stands in the way. If you are waiting for something, sleep between looks.`;
      if (!loop.persists) return { event: name, context: nudge };
      const { reportRunaway } = await import("./runaway.ts");
      const { trip, stops } = await opened((workspace) => reportRunaway(workspace, agent, loop.steps));
      if (!stops) return { event: name, context: nudge };
      const stop = `Fieldwork stopped this turn: the agent went on looping after a warning. ${loop.message} No tool runs until the user's next message. See \`fieldwork trips show ${trip?.id}\`.`;
      session.stop(stop);
      return { event: name, context: stop, stop };
    }
    default:
      return { event: name };
  }
}

const LEAVE_IT = "Ask the user to do it themselves.";

/** Claude Code puts the call to its user, and refuses it with nobody there. The others are not relied on to ask. */
const toPerson = (event: string, agent: AgentName, why: string): Answer =>
  agent === "claude" ? { event, ask: `Fieldwork: ${why}` } : { event, deny: `Fieldwork: ${why} ${LEAVE_IT}` };

function told(error: unknown): string {
  const { message, context } = asFieldworkError(error);
  return `Fieldwork: ${message}${context.hint ? ` ${context.hint}` : ""}`;
}

function readEvent(input: string): HookEvent {
  try {
    return hookEvent.parse(JSON.parse(input));
  } catch (cause) {
    throw new FieldworkError("USAGE", "This reads one hook event of a coding agent, as JSON on its input.", {
      hint: "`fieldwork setup` registers it.",
      cause,
    });
  }
}
