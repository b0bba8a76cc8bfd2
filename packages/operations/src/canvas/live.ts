import { addThought, cancel } from "@fieldwork/canvas/actions";
import { choices } from "@fieldwork/canvas/choices";
import { clarify, instruct } from "@fieldwork/canvas/instruct";
import { lanesOf } from "@fieldwork/canvas/lanes";
import { answer } from "@fieldwork/findings/answer";
import { inCheckout } from "@fieldwork/workspace/workspace";
import * as z from "zod";
import { installed } from "../installation.ts";
import { count, get, name, post, words } from "./call.ts";

/** Text that becomes part of a command line, whose length Windows limits. */
const argument = words.max(12_000);

export const CALLS = {
  choices: get({}, ({ canvas, model }) => choices(canvas, installed().builtIns, model)),
  lanes: get({ run: name, depth: count(10_000) }, ({ canvas }, { run, depth }) => lanesOf(canvas, run, depth)),
  start: post({ field: name, invocables: z.array(name).min(1).max(32) }, ({ spawner }, { field, invocables }) =>
    spawner.start("run", { field }, invocables),
  ),
  think: post({ field: name.optional(), question: words.max(4000) }, ({ spawner }, { field, question }) =>
    spawner.start("think", { field }, [question]),
  ),
  do: post(
    { instruction: argument, field: name.optional(), pattern: name.optional(), clarify: argument.optional() },
    ({ spawner }, input) => instruct(spawner, input),
  ),
  clarify: post({ run: name, text: argument }, async ({ canvas, spawner }, { run, text }) =>
    clarify(canvas, spawner, run, text),
  ),
  cancel: post({ run: name }, async ({ canvas }, { run }) => cancel(canvas, run)),
  thought: post({ field: name, run: name.optional(), type: name.optional(), text: words }, ({ canvas }, input) =>
    addThought(canvas, input),
  ),
  answer: post({ question: name, run: name.optional(), text: words }, ({ canvas }, input) =>
    inCheckout(canvas.repository.root, (workspace) => answer(workspace, input, input.text)),
  ),
};
