import { FieldworkError, messageOf, oneLine, THINKING_FIELD } from "@fieldwork/core";
import { findIdentity } from "@fieldwork/git/checkout/commit";
import { begin } from "@fieldwork/runtime/begin";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import { rightsToRead } from "@fieldwork/runtime/field/drafts";
import type { Grant } from "@fieldwork/runtime/field/member";
import { authorshipOf } from "@fieldwork/runtime/field/shared-field";
import { findBuiltIn, type Invocable } from "@fieldwork/runtime/invocables/invocable";
import { launch, prepare } from "@fieldwork/runtime/launch";
import type { LiveRun, RunSettings } from "@fieldwork/runtime/live-run";
import { type RunResult, withLiveRun } from "@fieldwork/runtime/run";
import { wiresIn } from "@fieldwork/safety/live/run-wires";
import { requireUnheld } from "@fieldwork/safety/trips/trip";
import { lookUp } from "@fieldwork/workspace/lookup";
import { COMPLETION_BACKENDS, chooseBackend, completes } from "@fieldwork/workspace/models/backend";
import { requireWorkspace, type Workspace } from "@fieldwork/workspace/workspace";
import { type Interjection, openInbox, type PlacedThought } from "./inbox.ts";
import { parsePersonText } from "./person-text.ts";
import { planQuestion, type QuestionPlan } from "./question.ts";
import { type Thought, type Timeline, timelineOf } from "./thoughts.ts";
import { type ThoughtType, thoughtTypes, typeNamed } from "./types.ts";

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

const MAX = { cycles: 200, parallel: 16 };
/** Stop after this many consecutive failed cycles, since the rest would most likely fail too. */
const MAX_CONSECUTIVE_FAILURES = 3;
const DEFAULT_PERSON_TYPE = "relay";
/** A stand-in invocable with no process, so that a person's write gets its own branch in the run, like a cycle's. */
const PERSON: Invocable = { name: "person", executable: [], timeoutMs: 0, builtIn: true, isPerson: true };

/** Runs thinking cycles on a question. All cycles start alike: each chooses its own type of thought. */
export async function think(
  workspace: Workspace,
  typed: string,
  options: ThinkOptions,
): Promise<RunResult & { thinking: Timeline }> {
  requireWorkspace(workspace);
  const question = await parsePersonText(workspace.repository, typed, "question");
  for (const flag of ["cycles", "parallel"] as const) {
    if (options[flag] < 1 || options[flag] > MAX[flag])
      throw new FieldworkError("USAGE", `--${flag} takes a number from 1 to ${MAX[flag]}.`);
  }
  const backend = chooseBackend(workspace, options.model);
  if (!completes(backend))
    throw new FieldworkError("MODEL_UNAVAILABLE", `Thinking needs a model that writes, and ${backend} does not.`, {
      hint: `Set --model or FIELDWORK_MODEL to one of ${COMPLETION_BACKENDS}.`,
    });

  const beginning = await begin(workspace, backend, {
    readers(working) {
      const { id, home } = planQuestion(workspace, working, question, options.field);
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
  const plan = planQuestion(workspace, start, question, options.field);
  const reads = (options.read ?? []).map((reference) => lookUp(workspace, start, reference));
  const grant = { field: plan.id, read: [plan.id, plan.home, ...reads], write: [plan.id] };
  const thinkers = findBuiltIn("thinker", options.builtIns);
  record.field = plan.id;
  for (const { name } of thinkers) requireUnheld(wiresIn(beginning).registry, name, plan.id);

  let thinking: Timeline = { id: plan.id, question, thoughts: [] };
  const result = await withLiveRun(workspace, beginning, backend, options, async (live) => {
    const session = new ThinkingSession(live, grant, types, options);
    await session.open(plan, question);
    const close = openInbox(live.repository, { run: record.run, field: plan.id }, (remark) => session.place(remark));
    try {
      for (const thinker of thinkers) await session.runCycles(thinker);
    } finally {
      await close();
    }
    thinking = session.reportNewThoughts();
  });
  return { ...result, thinking };
}

class ThinkingSession {
  readonly #reported = new Set<string>();

  constructor(
    private readonly live: LiveRun,
    private readonly grant: Grant,
    private readonly types: ThoughtType[],
    private readonly options: ThinkOptions,
  ) {}

  async open({ versions }: QuestionPlan, question: string): Promise<void> {
    const { shared, repository } = this.live;
    const person = await findIdentity(repository);
    if (versions.size > 0) {
      await this.#asPerson((dispatch) => {
        const authorship = { ...authorshipOf(dispatch.member), ...(person && { author: person }) };
        dispatch.wrote({ commit: shared.impose(authorship, `Ask: ${oneLine(question, 100)}`, versions, "input") });
      });
    }
    this.live.announce();
    this.options.onStart(timelineOf(shared.field, this.grant.field));
    this.reportNewThoughts();
  }

  /** Runs `cycles` cycles, `parallel` at a time. */
  async runCycles(thinker: Invocable): Promise<void> {
    const { cycles, parallel } = this.options;
    let [started, failures, isParked] = [0, 0, false];
    const worker = async (): Promise<void> => {
      while (started < cycles && failures < MAX_CONSECUTIVE_FAILURES && !isParked && !this.live.isStopped) {
        started++;
        const dispatch = this.#prepare(thinker);
        launch(dispatch);
        await dispatch.ended;
        failures = dispatch.record.status === "completed" ? 0 : failures + 1;
        isParked ||= dispatch.record.status === "parked";
        this.reportNewThoughts();
      }
    };
    await Promise.all(Array.from({ length: parallel }, worker));
    if (started < cycles && !this.live.isStopped)
      this.live.notices.push(
        `${cycles - started} more cycles were not started, since ${isParked ? "one was paused" : "the last ones all failed"}.`,
      );
  }

  async place({ text, type: named, author }: Interjection): Promise<PlacedThought> {
    const { shared, record } = this.live;
    const { field } = this.grant;
    const usual = this.types.find(({ name }) => name === DEFAULT_PERSON_TYPE) ?? this.types[0];
    const type = typeNamed(this.types, named ?? usual?.name ?? "");
    const placements = [
      { scope_id: field, type: "instance" as const, kind: "thought" },
      { scope_id: type.id, type: "instance" as const },
    ];
    let id: string | undefined;
    await this.#asPerson((dispatch) => {
      // Passing `check` skips the test for rejected proposals, which must not block a person who repeats their words.
      const applied = shared.apply(dispatch.member, [{ body: { text, author }, placements }], {
        check: () => undefined,
      });
      dispatch.wrote(applied);
      id = applied.chunks[0]?.id;
    });
    const thought = this.reportNewThoughts().thoughts.find((each) => each.id === id);
    if (!thought) throw new FieldworkError("INTERNAL", "The thought was not placed.");
    return { id: thought.id, seq: thought.seq, type: type.name, field, run: record.run };
  }

  /** Calls `onThought` for each thought not yet reported, and returns the whole timeline. */
  reportNewThoughts(): Timeline {
    const timeline = timelineOf(this.live.shared.field, this.grant.field);
    for (const thought of timeline.thoughts.filter(({ id }) => !this.#reported.has(id))) {
      this.#reported.add(thought.id);
      this.options.onThought(thought);
    }
    return timeline;
  }

  /** Prepares a dispatch that may read and instantiate the thought types, built in or not, but not change them. */
  #prepare(invocable: Invocable): Dispatch {
    const dispatch = prepare(this.live, invocable, this.grant);
    for (const id of [THINKING_FIELD, ...this.types.map((type) => type.id)]) dispatch.member.rights.types.add(id);
    return dispatch;
  }

  async #asPerson(write: (dispatch: Dispatch) => void): Promise<void> {
    const dispatch = this.#prepare(PERSON);
    launch(dispatch, async () => {
      try {
        write(dispatch);
        await this.live.head();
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
