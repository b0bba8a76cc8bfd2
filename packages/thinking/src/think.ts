import { THINKING_FIELD } from "@fieldwork/core/builtins";
import { FieldworkError, messageOf } from "@fieldwork/core/errors";
import { oneLine } from "@fieldwork/core/one-line";
import { findIdentity } from "@fieldwork/git/commit";
import { begin } from "@fieldwork/runtime/begin";
import { findBuiltIn } from "@fieldwork/runtime/built-ins";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import { rightsToRead } from "@fieldwork/runtime/drafts";
import type { Invocable } from "@fieldwork/runtime/invocables";
import type { LiveRun, RunSettings } from "@fieldwork/runtime/live-run";
import type { Grant } from "@fieldwork/runtime/member";
import { conduct, type RunResult } from "@fieldwork/runtime/run";
import { authorshipOf } from "@fieldwork/runtime/shared-field";
import { requireUnheld } from "@fieldwork/safety/trip";
import { lookUp } from "@fieldwork/workspace/lookup";
import { COMPLETION_BACKENDS, chooseBackend, completes } from "@fieldwork/workspace/models/backend";
import { requireWorkspace, type Workspace } from "@fieldwork/workspace/workspace";
import { openInbox, type Placed, type Remark } from "./inbox.ts";
import { type Opening, planOpening } from "./question.ts";
import { type Thought, type Timeline, timelineOf } from "./thoughts.ts";
import { type ThoughtType, thoughtTypes, typeNamed } from "./types.ts";
import { requireSayable } from "./words.ts";

export interface ThinkOptions extends RunSettings {
  field?: string;
  read?: string[];
  cycles: number;
  parallel: number;
  model?: string;
  signal: AbortSignal;
  onStart(thinking: Timeline): void;
  onThought(thought: Thought): void;
}

const MOST = { cycles: 200, parallel: 16 };
/** After this many cycles in a row have failed, the rest would too. */
const FAILURES_IN_A_ROW = 3;
const PERSONS_TYPE = "relay";
/** A person's write has a branch of its own in the run, as a cycle's has. No process stands behind it. */
const PERSON: Invocable = { name: "person", executable: [], timeoutMs: 0, builtIn: true, isPerson: true };

/** Runs cycles on a question. Nothing here chooses what a cycle thinks: they are all started alike. */
export async function think(
  workspace: Workspace,
  typed: string,
  options: ThinkOptions,
): Promise<RunResult & { thinking: Timeline }> {
  requireWorkspace(workspace);
  const question = await requireSayable(workspace.repository, typed, "question");
  for (const flag of ["cycles", "parallel"] as const) {
    if (options[flag] < 1 || options[flag] > MOST[flag])
      throw new FieldworkError("USAGE", `--${flag} takes a number from 1 to ${MOST[flag]}.`);
  }
  const backend = chooseBackend(workspace, options.model);
  if (!completes(backend))
    throw new FieldworkError("MODEL_UNAVAILABLE", `Thinking needs a completion model, and ${backend} writes no text.`, {
      hint: `Set --model or FIELDWORK_MODEL to one of ${COMPLETION_BACKENDS}.`,
    });

  const beginning = await begin(workspace, backend, {
    readers(working) {
      const { id, home } = planOpening(workspace, working, question, options.field);
      const named = (options.read ?? []).map((reference) => lookUp(workspace, working, reference));
      const types = thoughtTypes(working.field).map((type) => type.id);
      return [{ ...rightsToRead([id, home, ...named]), types: new Set(types) }];
    },
  });
  const { start, record } = beginning;
  const types = thoughtTypes(start.field);
  if (types.length === 0)
    throw new FieldworkError("VALIDATION_ERROR", `${THINKING_FIELD} accepts no type of thought.`, {
      file: start.field.file(THINKING_FIELD)?.path,
      hint: "List at least one under `spec.accepts`.",
    });
  const opening = planOpening(workspace, start, question, options.field);
  const reads = (options.read ?? []).map((reference) => lookUp(workspace, start, reference));
  const grant = { field: opening.id, read: [opening.id, opening.home, ...reads], write: [opening.id] };
  const thinkers = findBuiltIn("thinker", options.builtIns);
  record.field = opening.id;
  for (const { name } of thinkers) requireUnheld(beginning.standing, name, opening.id);

  let thinking: Timeline = { id: opening.id, question, thoughts: [] };
  const result = await conduct(workspace, beginning, backend, options, async (live) => {
    const session = new Session(live, grant, types, options);
    await session.open(opening, question);
    const close = openInbox(live.repository, { run: record.run, field: opening.id }, (remark) => session.place(remark));
    try {
      for (const thinker of thinkers) await session.cycle(thinker);
    } finally {
      await close();
    }
    thinking = session.tell();
  });
  return { ...result, thinking };
}

class Session {
  readonly #live: LiveRun;
  readonly #grant: Grant;
  readonly #types: ThoughtType[];
  readonly #options: ThinkOptions;
  readonly #told = new Set<string>();

  constructor(live: LiveRun, grant: Grant, types: ThoughtType[], options: ThinkOptions) {
    this.#live = live;
    this.#grant = grant;
    this.#types = types;
    this.#options = options;
  }

  async open({ versions }: Opening, question: string): Promise<void> {
    const { shared, repository } = this.#live;
    const person = await findIdentity(repository);
    if (versions.size > 0) {
      await this.#asPerson((dispatch) => {
        const authorship = { ...authorshipOf(dispatch.member), ...(person && { author: person }) };
        dispatch.wrote({ commit: shared.impose(authorship, `Ask: ${oneLine(question, 100)}`, versions, "input") });
      });
    }
    this.#live.announce();
    this.#options.onStart(timelineOf(shared.field, this.#grant.field));
    this.tell();
  }

  /** Keeps `parallel` cycles at work until `cycles` have been started. */
  async cycle(thinker: Invocable): Promise<void> {
    const { cycles, parallel } = this.#options;
    let [started, failures, isParked] = [0, 0, false];
    const keepOneAtWork = async (): Promise<void> => {
      while (started < cycles && failures < FAILURES_IN_A_ROW && !isParked && !this.#live.isStopped) {
        started++;
        const dispatch = this.#prepare(thinker);
        this.#live.launch(dispatch);
        await dispatch.ended;
        failures = dispatch.record.status === "completed" ? 0 : failures + 1;
        isParked ||= dispatch.record.status === "parked";
        this.tell();
      }
    };
    await Promise.all(Array.from({ length: parallel }, keepOneAtWork));
    if (started < cycles && !this.#live.isStopped)
      this.#live.notices.push(
        `${cycles - started} more cycles were not started, since ${isParked ? "one was parked" : "the last ones all failed"}.`,
      );
  }

  async place({ text, type: named, author }: Remark): Promise<Placed> {
    const { shared, record } = this.#live;
    const { field } = this.#grant;
    const usual = this.#types.find(({ name }) => name === PERSONS_TYPE) ?? this.#types[0];
    const type = typeNamed(this.#types, named ?? usual?.name ?? "");
    const placements = [
      { scope_id: field, type: "instance" as const, kind: "thought" },
      { scope_id: type.id, type: "instance" as const },
    ];
    let id: string | undefined;
    await this.#asPerson((dispatch) => {
      // With a check of its own it is no proposal, so an earlier rejection of the same words does not silence a person.
      const applied = shared.apply(dispatch.member, [{ body: { text, author }, placements }], {
        check: () => undefined,
      });
      dispatch.wrote(applied);
      id = applied.chunks[0]?.id;
    });
    const thought = this.tell().thoughts.find((each) => each.id === id);
    if (!thought) throw new FieldworkError("INTERNAL", "The thought was not placed.");
    return { id: thought.id, seq: thought.seq, type: type.name, field, run: record.run };
  }

  /** Passes on the thoughts that are new. */
  tell(): Timeline {
    const timeline = timelineOf(this.#live.shared.field, this.#grant.field);
    for (const thought of timeline.thoughts.filter(({ id }) => !this.#told.has(id))) {
      this.#told.add(thought.id);
      this.#options.onThought(thought);
    }
    return timeline;
  }

  /** A type that has a file is as open as a built-in one: it can be read and instantiated, and not changed. */
  #prepare(invocable: Invocable): Dispatch {
    const dispatch = this.#live.prepare(invocable, this.#grant);
    for (const id of [THINKING_FIELD, ...this.#types.map((type) => type.id)]) dispatch.member.rights.types.add(id);
    return dispatch;
  }

  async #asPerson(write: (dispatch: Dispatch) => void): Promise<void> {
    const dispatch = this.#prepare(PERSON);
    this.#live.launch(dispatch, async () => {
      try {
        write(dispatch);
        await this.#live.head();
        return undefined;
      } catch (error) {
        return messageOf(error);
      }
    });
    await dispatch.ended;
    const { status, reason = status } = dispatch.record;
    if (status !== "completed") throw new FieldworkError("VALIDATION_ERROR", `Nothing was added: ${reason}`);
  }
}
