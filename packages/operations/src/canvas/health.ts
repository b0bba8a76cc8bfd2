import { health } from "@fieldwork/canvas/health";
import { overview } from "@fieldwork/canvas/overview";
import { waitingPolicies } from "@fieldwork/canvas/waiting-policies";
import { tripInFull } from "@fieldwork/safety/trips/list";
import { get, name } from "./call.ts";

export const CALLS = {
  overview: get({}, ({ canvas }) => overview(canvas)),
  health: get({}, ({ canvas }) => canvas.fresh(async (workspace) => health(workspace, await canvas.runs()))),
  policies: get({}, ({ canvas, model }) =>
    canvas.fresh(async (workspace) => waitingPolicies(workspace, await canvas.runs(), model)),
  ),
  trip: get({ id: name }, ({ canvas }, { id }) => canvas.fresh((workspace) => tripInFull(workspace, id))),
};
