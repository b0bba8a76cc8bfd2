import { moments, narrow, readChunk } from "@fieldwork/canvas/reading";
import { log } from "@fieldwork/review/log/log";
import { caveatLines } from "@fieldwork/search/caveats/caveats";
import { show } from "@fieldwork/search/queries";
import * as z from "zod";
import { get, name, words } from "./call.ts";

const stateChoice = { run: name.optional(), at: name.optional() };

const HISTORY_SHOWN = 30;

export const CALLS = {
  picture: get({ ...stateChoice, since: name.optional() }, async ({ canvas }, input) =>
    (await canvas.sceneOf(input)).picture(input.since),
  ),
  narrow: get({ ...stateChoice, scopes: z.array(name).default([]), q: words.default("") }, async ({ canvas }, input) =>
    narrow(canvas, await canvas.sceneOf(input), input.scopes, input.q),
  ),
  chunk: get({ ...stateChoice, id: name }, async ({ canvas }, input) =>
    readChunk(await canvas.sceneOf(input), input.id),
  ),
  caveats: get({ id: name }, async ({ canvas }, { id }) => {
    const { retired, stale, tensions } = await canvas.fresh((workspace) => show(workspace, id, {}));
    // The page lists the other tensions among the note's placements.
    return { lines: caveatLines({ retired, stale, tensions: tensions?.filter(({ run }) => run) }) };
  }),
  history: get({ id: name, at: name.optional() }, ({ canvas }, { id, at }) =>
    canvas.fresh((workspace) => log(workspace, id, { at, limit: HISTORY_SHOWN })),
  ),
  moments: get({}, ({ canvas }) => moments(canvas)),
};
