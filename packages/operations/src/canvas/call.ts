import type { Canvas } from "@fieldwork/canvas/canvas";
import type { FindingList } from "@fieldwork/canvas/finding-list";
import type { RunSpawner } from "@fieldwork/canvas/run-spawner";
import type { Trend } from "@fieldwork/canvas/trend";
import * as z from "zod";
import { type Caller, type InputOf, operation, type Performable, type Shape } from "../operation.ts";

/** Whoever makes an HTTP call: the canvas's page, which holds the person's token. */
export interface CanvasPage extends Caller {
  canvas: Canvas;
  spawner: RunSpawner;
  findings: FindingList;
  trend: Trend;
}

/** An operation that is served at `/api/<its name>`. */
export type Call = Performable<CanvasPage> & { method: "GET" | "POST" };

const callBy =
  (method: Call["method"]) =>
  <Of extends Shape, Result extends object>(
    input: Of,
    run: (page: CanvasPage, input: InputOf<Of>) => Promise<Result>,
  ) => ({
    ...operation({ input, run: (parsed, page: CanvasPage) => run(page, parsed) }),
    method,
  });

export const get = callBy("GET");
export const post = callBy("POST");

export const name = z.string().regex(/^[^\0]{1,1024}$/, "must be 1 to 1024 characters of text");
export const words = z.string().regex(/^[^\0]*$/, "must be text");
export const count = (most: number): z.ZodCoercedNumber => z.coerce.number().int().min(1).max(most);
