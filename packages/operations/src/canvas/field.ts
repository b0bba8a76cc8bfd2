import { titleOf } from "@fieldwork/canvas/graph-nodes";
import { moments, narrow, readChunk, titlesIn } from "@fieldwork/canvas/reading";
import { followMoves } from "@fieldwork/canvas/reading-moves";
import { contentOf } from "@fieldwork/core";
import { log } from "@fieldwork/review/log/log";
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
  chunk: get({ ...stateChoice, id: name }, async ({ canvas }, input) => {
    const id = await followMoves(canvas, input, input.id);
    const [scene, { field: own }] = await Promise.all([canvas.sceneOf(input), canvas.sceneOf({})]);
    const isEdited =
      input.run !== undefined && own.file(id) !== undefined && contentOf(own, id) !== contentOf(scene.field, id);
    return { ...readChunk(scene, canvas.workspace.store.layout, id), isEdited };
  }),
  caveats: get({ id: name }, async ({ canvas }, { id }) => {
    const {
      retired,
      stale,
      tensions = [],
    } = await canvas.fresh(async (workspace) => show(workspace, await workspace.store.working(), id, {}));
    const { field } = await canvas.sceneOf({});
    // The page lists the other tensions among the note's placements.
    const waiting = tensions.filter(({ run }) => run);
    return { retired, stale, tensions: waiting.map((each) => ({ ...each, title: titleOf(field, each.with) })) };
  }),
  history: get({ id: name, at: name.optional() }, async ({ canvas }, { id, at }) => {
    const history = await canvas.fresh((workspace) => log(workspace, id, { at, limit: HISTORY_SHOWN, isQuick: true }));
    return { ...history, titles: titlesIn((await canvas.sceneOf({ at })).field, history) };
  }),
  moments: get({}, ({ canvas }) => moments(canvas)),
};
