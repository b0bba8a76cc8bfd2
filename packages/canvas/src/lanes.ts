import { type Field, memo, oneLine, THINKING_FIELD, wasCancelled } from "@fieldwork/core";
import type { DispatchRecord, RunRecord } from "@fieldwork/ledger/run-record";
import { EXECUTOR } from "@fieldwork/patterns/match";
import { cancellableRuns } from "@fieldwork/runtime/cancelling";
import { endOfLog, type RunOutput, readOutput } from "@fieldwork/runtime/run-output";
import type { Canvas } from "./canvas.ts";
import type { FeedItem, RunFeed } from "./feed.ts";
import { type ChunkNode, dotsOf } from "./graph-nodes.ts";

export interface Lane extends Pick<DispatchRecord, "id" | "invocable" | "reason" | "parent" | "reply"> {
  status: DispatchRecord["status"] | "cancelled";
  /** The last thing that it had to say to the person. */
  told?: string;
  total: number;
  /** The latest, newest first. */
  beats: (FeedItem & { answered: boolean })[];
}

/** Why some dispatches failed. Those that failed alike share one. */
export interface Cause {
  invocable: string;
  reason: string;
  /** The end of what it printed, if this clone has that. */
  log?: string;
}

export interface Lanes extends Pick<RunRecord, "run" | "field" | "model" | "started" | "ended" | "watch" | "trips"> {
  status: RunRecord["status"] | "cancelled";
  /** The question, when the run thinks about one. */
  question?: string;
  /** The pattern that it follows, and the instruction that it was given. */
  pattern?: string;
  instruction?: string;
  /** What it asked back, if the page can give it an answer. */
  asks?: string;
  causes: Cause[];
  notices: string[];
  cancellable: boolean;
  lanes: Lane[];
  /** The chunks that its latest writes are about. */
  dots: ChunkNode[];
}

const WRITES_DRAWN = 40;
const TITLE_CHARS = 300;

function causesOf(dispatches: readonly DispatchRecord[], { said }: RunOutput): Cause[] {
  const causes = dispatches.flatMap((dispatch) => {
    const { id, invocable, reason } = dispatch;
    const log = said[id]?.log;
    return reason === undefined || wasCancelled(dispatch) ? [] : { invocable, reason, log: log && endOfLog(log) };
  });
  return [...new Map(causes.map((cause) => [JSON.stringify(cause), cause])).values()];
}

/** The run's questions whose answer is in a commit. One that is only on disk may yet be refused by a hook. */
async function answeredIn(canvas: Canvas, feed: RunFeed): Promise<Set<string>> {
  const questions = feed.writes.flatMap(({ beat: { kind, born } }) => (kind === "question" && born) || []);
  const answered = ({ field }: { field: Field }): string[] =>
    questions.filter((id) => field.placementsOn(id).some(({ kind }) => kind === "answer"));
  const head = answered(await canvas.sceneOf({})).length > 0 && (await canvas.repository.commitOf("HEAD"));
  return new Set([...answered(feed), ...(head ? answered(await canvas.sceneOf({ at: head })) : [])]);
}

/** A run as a lane a dispatch, each with up to `depth` writes. */
export async function lanesOf(canvas: Canvas, name: string, depth: number): Promise<Lanes> {
  const { feed, record } = await canvas.feedOf(name);
  const answered = await answeredIn(canvas, feed);
  const { run, field, model, started, ended, watch, trips, dispatches } = record;
  const output = readOutput(canvas.repository, run);
  const beats = new Map<string, FeedItem[]>();
  for (const { beat } of feed.writes) memo(beats, beat.dispatch, () => []).push(beat);
  const writesOf = (id: string): Pick<Lane, "total" | "beats"> => {
    const own = beats.get(id) ?? [];
    const shown = own.slice(-depth).map((beat) => ({ ...beat, answered: answered.has(beat.born ?? "") }));
    return { total: own.length, beats: shown.reverse() };
  };
  const lanes = dispatches.map((dispatch): Lane => {
    const { id, invocable, reason, parent, reply } = dispatch;
    const status = wasCancelled(dispatch) ? "cancelled" : dispatch.status;
    return { id, invocable, status, reason, parent, reply, told: output.said[id]?.told, ...writesOf(id) };
  });
  if (beats.has("")) lanes.push({ id: "", invocable: "by hand", status: "completed", ...writesOf("") });
  const drawn = [...new Set(feed.writes.slice(-WRITES_DRAWN).flatMap(({ ids }) => ids))];
  const causes = causesOf(dispatches, output);
  const [first] = dispatches;
  const { task, notices } = output;
  return {
    ...{ run, field, model, started, ended, watch, trips, notices, causes, lanes },
    status:
      record.status === "failed" && causes.length === 0 && dispatches.some(wasCancelled) ? "cancelled" : record.status,
    question: feed.field.typesOf(field).includes(THINKING_FIELD)
      ? oneLine(feed.field.body(field).text ?? field, TITLE_CHARS)
      : undefined,
    pattern: first?.pattern,
    instruction: task && oneLine(task.instruction, TITLE_CHARS),
    asks: task && first?.invocable === EXECUTOR && first.reply?.kind === "question" ? first.reply.text : undefined,
    cancellable: record.status === "running" && cancellableRuns(canvas.repository).has(run),
    dots: dotsOf(feed.field, drawn, () => false),
  };
}
