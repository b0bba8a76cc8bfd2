import { memo, oneLine, THINKING_FIELD } from "@fieldwork/core";
import type { DispatchRecord, RunRecord } from "@fieldwork/ledger/run-record";
import { cancellableRuns } from "@fieldwork/runtime/cancelling";
import type { Canvas } from "./canvas.ts";
import type { FeedItem } from "./feed.ts";
import { type ChunkNode, dotsOf } from "./graph-nodes.ts";

export interface Lane extends Pick<DispatchRecord, "id" | "invocable" | "status" | "reason" | "parent" | "reply"> {
  total: number;
  /** The latest, newest first. */
  beats: (FeedItem & { answered: boolean })[];
}

export interface Lanes extends Pick<RunRecord, "run" | "status" | "field" | "model" | "started" | "ended" | "watch"> {
  /** The question, when the run thinks about one. */
  question?: string;
  cancellable: boolean;
  lanes: Lane[];
  /** The chunks that its latest writes are about. */
  dots: ChunkNode[];
}

const WRITES_DRAWN = 40;

/** A run as a lane a dispatch, each with up to `depth` writes. */
export async function lanesOf(canvas: Canvas, name: string, depth: number): Promise<Lanes> {
  const [{ feed, record }, working] = await Promise.all([canvas.feedOf(name), canvas.sceneOf({})]);
  const { run, status, field, model, started, ended, watch } = record;
  const beats = new Map<string, FeedItem[]>();
  for (const { beat } of feed.writes) memo(beats, beat.dispatch, () => []).push(beat);
  const isAnswered = ({ kind, born = "" }: FeedItem): boolean =>
    kind === "question" &&
    [feed, working].some((state) => state.field.placementsOn(born).some((each) => each.kind === "answer"));
  const byHand = { id: "", invocable: "by hand", status: "completed" } as const;
  const dispatches: Omit<Lane, "total" | "beats">[] = [...record.dispatches, ...(beats.has("") ? [byHand] : [])];
  const lanes = dispatches.map(({ id, invocable, status, reason, parent, reply }) => {
    const own = beats.get(id) ?? [];
    const shown = own.slice(-depth).map((beat) => ({ ...beat, answered: isAnswered(beat) }));
    return { id, invocable, status, reason, parent, reply, total: own.length, beats: shown.reverse() };
  });
  const drawn = [...new Set(feed.writes.slice(-WRITES_DRAWN).flatMap(({ ids }) => ids))];
  return {
    ...{ run, status, field, model, started, ended, watch },
    question: feed.field.typesOf(field).includes(THINKING_FIELD)
      ? oneLine(feed.field.body(field).text ?? field, 300)
      : undefined,
    cancellable: status === "running" && cancellableRuns(canvas.repository).has(run),
    lanes,
    dots: dotsOf(feed.field, drawn, () => false),
  };
}
