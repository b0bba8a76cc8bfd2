import { health } from "@fieldwork/canvas/health";
import { overview } from "@fieldwork/canvas/overview";
import { tripInFull } from "@fieldwork/safety/trips/list";
import { get, name } from "./call.ts";

export const CALLS = {
  overview: get({}, ({ canvas }) => overview(canvas)),
  health: get({}, ({ canvas }) => canvas.fresh(async (workspace) => health(workspace, await canvas.runs()))),
  trip: get({ id: name }, ({ canvas }, { id }) => canvas.fresh((workspace) => tripInFull(workspace, id))),
};
