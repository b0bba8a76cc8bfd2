import type { Caller } from "../operation.ts";
import type { Canvas } from "./canvas.ts";
import type { RunSpawner } from "./run-spawner.ts";

/** Whoever makes an HTTP call: the canvas's page, which holds the person's token. */
export interface CanvasPage extends Caller {
  canvas: Canvas;
  spawner: RunSpawner;
}
