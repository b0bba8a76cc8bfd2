import { compare } from "@fieldwork/canvas/compare";
import * as z from "zod";
import { get, name } from "./call.ts";

export const CALLS = {
  compare: get({ a: name, b: name, scopes: z.array(name).default([]) }, ({ canvas }, { a, b, scopes }) =>
    canvas.fresh((workspace) => compare(workspace, a, b, scopes)),
  ),
};
