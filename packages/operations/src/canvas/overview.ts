import { basename } from "node:path";
import { compareText, KEY, lastSegment, THINKING_FIELD } from "@fieldwork/core";
import { invocableNames } from "@fieldwork/policy/rulebook/files";
import type { RunSummary } from "@fieldwork/review/runs";
import type { BuiltIns } from "@fieldwork/runtime/invocables/invocable";
import { readTripRegistry } from "@fieldwork/safety/trips/ledger";
import { thoughtTypes } from "@fieldwork/thinking/types";
import { fieldsOfNotes } from "@fieldwork/workspace/lookup";
import { chooseBackend, completes } from "@fieldwork/workspace/models/backend";
import type { Canvas } from "./canvas.ts";

export interface ListedRun extends Pick<RunSummary, "id" | "status" | "outcome" | "field" | "commits" | "started"> {
  invocables: string[];
  watch: boolean;
}

/** The runs, newest first. One that is at work is told by its journal, which is ahead of its branch. */
export async function listRuns(canvas: Canvas): Promise<ListedRun[]> {
  const known = await canvas.runs();
  const ongoing = canvas.journals.all().map(({ record, steps }) => ({
    ...record,
    id: record.run,
    status: "running" as const,
    outcome: record.status,
    commits: steps.filter(({ branch, merge }) => merge === undefined && branch.includes("/dispatch/")).length,
  }));
  return [...ongoing, ...known.filter(({ id }) => !canvas.journals.get(id))]
    .sort((a, b) => (a.started < b.started ? 1 : -1))
    .map(({ id, status, outcome, field, commits, started, dispatches, watch = false }) => ({
      ...{ id, status, outcome, field, commits, started, watch },
      invocables: [...new Set(dispatches.map(({ invocable }) => invocable))],
    }));
}

export interface Overview {
  name: string;
  /** Empty when `HEAD` is detached. */
  branch: string;
  /** The genuine trips that are in force. */
  trips: number;
  fault?: string;
}

export async function overview({ repository, fault }: Canvas): Promise<Overview> {
  const [{ stdout }, registry] = await Promise.all([
    repository.git.attempt(["symbolic-ref", "--quiet", "--short", "HEAD"]),
    readTripRegistry(repository),
  ]);
  return { name: basename(repository.root), branch: stdout.trim(), trips: registry.inForce.length, fault };
}

/** What a person can choose from when they start a run or add a thought. */
export interface Choices {
  /** The largest first. */
  fields: string[];
  invocables: string[];
  types: { id: string; name: string; text: string }[];
  /** Whether the model can write, which thinking needs. */
  completes: boolean;
}

/** These are dispatched by commands of their own, which tell them what to do. */
const INTERNAL = ["thinker", "executor", "enactor"];

export async function choices(canvas: Canvas, builtIns: BuiltIns, model: string | undefined): Promise<Choices> {
  const { field } = await canvas.sceneOf({});
  const sizeOf = (id: string): number => field.records.count(KEY.inside(field.file(id)?.chunk.location ?? id));
  const folders = fieldsOfNotes({ field }).filter((id) => sizeOf(id) > 0);
  const names = [...invocableNames(field.records, builtIns)].filter((name) => !INTERNAL.includes(name));
  return {
    fields: [
      ...folders.sort((a, b) => sizeOf(b) - sizeOf(a) || compareText(a, b)),
      ...field.instancesOf(THINKING_FIELD),
    ],
    invocables: [...new Set(["triad", ...names.map(lastSegment).sort()])],
    types: thoughtTypes(field),
    completes: completes(chooseBackend(canvas.workspace, model)),
  };
}
