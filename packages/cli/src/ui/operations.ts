import { FieldworkError } from "@fieldwork/core/errors";
import { acceptSeen, addThought, cancel, rejectSeen } from "@fieldwork/operations/canvas/acts";
import { answer } from "@fieldwork/operations/canvas/answer";
import type { Canvas } from "@fieldwork/operations/canvas/canvas";
import { health } from "@fieldwork/operations/canvas/health";
import { lanesOf } from "@fieldwork/operations/canvas/lanes";
import { choices, listRuns, overview } from "@fieldwork/operations/canvas/overview";
import { moments, narrow, readChunk } from "@fieldwork/operations/canvas/reading";
import { log } from "@fieldwork/review/log/log";
import { review } from "@fieldwork/review/review";
import { tripInFull } from "@fieldwork/safety/list";
import type { Reads, Writes } from "@fieldwork/web/api";
import { diff } from "@fieldwork/workspace/diff/diff";
import { inCheckout } from "@fieldwork/workspace/workspace";
import * as z from "zod";
import { BUNDLED } from "../running.ts";
import type { Launcher } from "./launcher.ts";
import { reviewSheet } from "./sheet.ts";

export interface Session {
  canvas: Canvas;
  launcher: Launcher;
  model: string | undefined;
}

type Operation<Output> = (session: Session, input: unknown) => Promise<Output>;
type Table<Api extends Record<keyof Api, { output: unknown }>> = {
  [Name in keyof Api]: Operation<Api[Name]["output"]>;
};

function operation<Shape extends z.ZodRawShape, Output>(
  shape: Shape,
  perform: (session: Session, input: z.infer<z.ZodObject<Shape>>) => Promise<Output>,
): Operation<Output> {
  const schema = z.object(shape);
  return (session, input) => {
    const parsed = schema.safeParse(input);
    if (parsed.success) return perform(session, parsed.data);
    throw new FieldworkError("INVALID_REQUEST", z.prettifyError(parsed.error));
  };
}

const name = z.string().regex(/^[^\0]{1,1024}$/, "must be 1 to 1024 characters of text");
const words = z.string().regex(/^[^\0]*$/, "must be text");
const sight = { run: name.optional(), at: name.optional() };
const count = (most: number): z.ZodCoercedNumber => z.coerce.number().int().min(1).max(most);

const HISTORY_SHOWN = 30;

export const READS: Table<Reads> = {
  overview: operation({}, ({ canvas }) => overview(canvas)),
  runs: operation({}, ({ canvas }) => listRuns(canvas)),
  choices: operation({}, ({ canvas, model }) => choices(canvas, BUNDLED.builtIns, model)),
  picture: operation({ ...sight, since: name.optional() }, async ({ canvas }, input) =>
    (await canvas.sceneOf(input)).picture(input.since),
  ),
  narrow: operation({ ...sight, scopes: z.array(name).default([]), q: words.default("") }, async ({ canvas }, input) =>
    narrow(await canvas.sceneOf(input), input.scopes, input.q),
  ),
  chunk: operation({ ...sight, id: name }, async ({ canvas }, input) =>
    readChunk(await canvas.sceneOf(input), input.id),
  ),
  history: operation({ id: name, at: name.optional() }, ({ canvas }, { id, at }) =>
    canvas.fresh((workspace) => log(workspace, id, { at, limit: HISTORY_SHOWN })),
  ),
  moments: operation({}, ({ canvas }) => moments(canvas)),
  lanes: operation({ run: name, depth: count(10_000) }, ({ canvas }, { run, depth }) => lanesOf(canvas, run, depth)),
  review: operation({ run: name }, ({ canvas, model }, { run }) =>
    canvas.fresh(async (workspace) => reviewSheet(workspace, await review(workspace, run, { model }))),
  ),
  compare: operation({ a: name, b: name, scopes: z.array(name).default([]) }, ({ canvas }, { a, b, scopes }) =>
    canvas.fresh((workspace) => diff(workspace, a, b, scopes)),
  ),
  health: operation({}, ({ canvas }) => canvas.fresh(async (workspace) => health(workspace, await canvas.runs()))),
  trip: operation({ id: name }, ({ canvas }, { id }) => canvas.fresh((workspace) => tripInFull(workspace, id))),
};

export const WRITES: Table<Writes> = {
  start: operation({ field: name, invocables: z.array(name).min(1).max(32) }, async ({ launcher }, input) => ({
    run: await launcher.start("run", { field: input.field }, input.invocables),
  })),
  think: operation(
    { field: name.optional(), question: words.max(4000) },
    async ({ launcher }, { field, question }) => ({
      run: await launcher.start("think", field === undefined ? {} : { field }, [question]),
    }),
  ),
  cancel: operation({ run: name }, async ({ canvas }, { run }) => cancel(canvas, run)),
  thought: operation({ field: name, run: name.optional(), type: name.optional(), text: words }, ({ canvas }, input) =>
    addThought(canvas, input),
  ),
  answer: operation({ question: name, run: name.optional(), text: words }, async ({ canvas }, input) => {
    const asker = input.run === undefined ? undefined : await canvas.feedOf(input.run);
    return inCheckout(canvas.repository.root, (workspace) => answer(workspace, input.question, input.text, asker));
  }),
  accept: operation(
    { run: name, tip: name, without: z.array(name), settle: z.record(z.string(), z.enum(["mine", "theirs"])) },
    ({ canvas }, input) => acceptSeen(canvas, input),
  ),
  reject: operation({ run: name, tip: name, why: words.optional() }, ({ canvas }, input) => rejectSeen(canvas, input)),
};
