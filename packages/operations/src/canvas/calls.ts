import { accept } from "@fieldwork/review/accept";
import { log } from "@fieldwork/review/log/log";
import { reject } from "@fieldwork/review/reject";
import { review } from "@fieldwork/review/review";
import { tripInFull } from "@fieldwork/safety/trips/list";
import { caveatLines } from "@fieldwork/search/caveats/caveats";
import { show } from "@fieldwork/search/queries";
import { diff } from "@fieldwork/workspace/diff/diff";
import { inAnyCheckout, inCheckout } from "@fieldwork/workspace/workspace";
import * as z from "zod";
import { installed } from "../installation.ts";
import { type InputOf, operation, type Shape } from "../operation.ts";
import { addThought, cancel } from "./actions.ts";
import { answer } from "./answer.ts";
import { health } from "./health.ts";
import { lanesOf } from "./lanes.ts";
import { choices, listRuns, overview } from "./overview.ts";
import type { CanvasPage } from "./page.ts";
import { moments, narrow, readChunk } from "./reading.ts";
import { reviewSheet } from "./review-sheet.ts";

const call = <Of extends Shape, Result extends object>(
  input: Of,
  run: (page: CanvasPage, input: InputOf<Of>) => Promise<Result>,
) => operation({ input, run: (parsed, page: CanvasPage) => run(page, parsed) });

const name = z.string().regex(/^[^\0]{1,1024}$/, "must be 1 to 1024 characters of text");
const words = z.string().regex(/^[^\0]*$/, "must be text");
const stateChoice = { run: name.optional(), at: name.optional() };
const count = (most: number): z.ZodCoercedNumber => z.coerce.number().int().min(1).max(most);

const HISTORY_SHOWN = 30;

/** The operations that only the canvas has a use for. */
export const CALLS = {
  overview: call({}, ({ canvas }) => overview(canvas)),
  runs: call({}, ({ canvas }) => listRuns(canvas)),
  choices: call({}, ({ canvas, model }) => choices(canvas, installed().builtIns, model)),
  picture: call({ ...stateChoice, since: name.optional() }, async ({ canvas }, input) =>
    (await canvas.sceneOf(input)).picture(input.since),
  ),
  narrow: call({ ...stateChoice, scopes: z.array(name).default([]), q: words.default("") }, async ({ canvas }, input) =>
    narrow(canvas, await canvas.sceneOf(input), input.scopes, input.q),
  ),
  chunk: call({ ...stateChoice, id: name }, async ({ canvas }, input) =>
    readChunk(await canvas.sceneOf(input), input.id),
  ),
  caveats: call({ id: name }, async ({ canvas }, { id }) => {
    const { retired, stale, tensions } = await canvas.fresh((workspace) => show(workspace, id, {}));
    // The page lists the other tensions among the note's placements.
    return { lines: caveatLines({ retired, stale, tensions: tensions?.filter(({ run }) => run) }) };
  }),
  history: call({ id: name, at: name.optional() }, ({ canvas }, { id, at }) =>
    canvas.fresh((workspace) => log(workspace, id, { at, limit: HISTORY_SHOWN })),
  ),
  moments: call({}, ({ canvas }) => moments(canvas)),
  lanes: call({ run: name, depth: count(10_000) }, ({ canvas }, { run, depth }) => lanesOf(canvas, run, depth)),
  review: call({ run: name }, ({ canvas, model }, { run }) =>
    canvas.fresh(async (workspace) => reviewSheet(workspace, await review(workspace, run, { model }))),
  ),
  compare: call({ a: name, b: name, scopes: z.array(name).default([]) }, ({ canvas }, { a, b, scopes }) =>
    canvas.fresh((workspace) => diff(workspace, a, b, scopes)),
  ),
  health: call({}, ({ canvas }) => canvas.fresh(async (workspace) => health(workspace, await canvas.runs()))),
  trip: call({ id: name }, ({ canvas }, { id }) => canvas.fresh((workspace) => tripInFull(workspace, id))),

  start: call({ field: name, invocables: z.array(name).min(1).max(32) }, async ({ spawner }, input) => ({
    run: await spawner.start("run", { field: input.field }, input.invocables),
  })),
  think: call({ field: name.optional(), question: words.max(4000) }, async ({ spawner }, { field, question }) => ({
    run: await spawner.start("think", field === undefined ? {} : { field }, [question]),
  })),
  cancel: call({ run: name }, async ({ canvas }, { run }) => cancel(canvas, run)),
  thought: call({ field: name, run: name.optional(), type: name.optional(), text: words }, ({ canvas }, input) =>
    addThought(canvas, input),
  ),
  answer: call({ question: name, run: name.optional(), text: words }, async ({ canvas }, input) => {
    const asker = input.run === undefined ? undefined : await canvas.feedOf(input.run);
    return inCheckout(canvas.repository.root, (workspace) => answer(workspace, input.question, input.text, asker));
  }),
  // Here and in `reject`, `tip` is the commit at which the page showed the run.
  accept: call(
    { run: name, tip: name, without: z.array(name), settle: z.record(z.string(), z.enum(["mine", "theirs"])) },
    ({ canvas }, { run, tip, without, settle }) => {
      const chosen = { without, settle: new Map(Object.entries(settle)), attended: true, shown: tip };
      return inAnyCheckout(canvas.repository.root, (workspace) => accept(workspace, run, chosen));
    },
  ),
  reject: call({ run: name, tip: name, why: words.optional() }, ({ canvas }, { run, tip, why }) =>
    inAnyCheckout(canvas.repository.root, (workspace) => reject(workspace, run, why, tip)),
  ),
};
