import { listRuns } from "@fieldwork/canvas/run-list";
import { accept } from "@fieldwork/review/accept";
import { reject } from "@fieldwork/review/reject";
import { replan, review } from "@fieldwork/review/review";
import { inAnyCheckout } from "@fieldwork/workspace/workspace";
import * as z from "zod";
import { get, name, post, words } from "./call.ts";
import { planSheet, reviewSheet } from "./review-sheet.ts";

const CHOICES = {
  without: z.array(name),
  settle: z.record(z.string(), z.enum(["mine", "theirs"])),
};

const sidesIn = <Side>(settle: Record<string, Side>): Map<string, Side> => new Map(Object.entries(settle));

export const CALLS = {
  runs: get({}, ({ canvas }) => listRuns(canvas)),
  review: get({ run: name }, ({ canvas, model }, { run }) =>
    canvas.fresh(async (workspace) => reviewSheet(workspace, await review(workspace, run, { model }))),
  ),
  hasFields: get({}, async ({ canvas }) => ({ hasFields: !canvas.workspace.store.layout.isBare })),
  // It writes nothing, but its choices may not fit in an address.
  plan: post({ run: name, ...CHOICES }, ({ canvas, model }, { run, without, settle }) =>
    canvas.fresh(async (workspace) =>
      planSheet(await replan(workspace, run, { model, without, settle: sidesIn(settle) })),
    ),
  ),
  // Here and in `reject`, `tip` is the commit at which the page showed the run. `agreed` is the key of the plan shown.
  accept: post({ run: name, tip: name, agreed: name.optional(), ...CHOICES }, ({ canvas }, { run, tip, ...choices }) =>
    inAnyCheckout(canvas.repository.root, (workspace) =>
      accept(workspace, run, { ...choices, settle: sidesIn(choices.settle), attended: true, shown: tip }),
    ),
  ),
  reject: post({ run: name, tip: name, why: words.optional() }, ({ canvas }, { run, tip, why }) =>
    inAnyCheckout(canvas.repository.root, (workspace) => reject(workspace, run, why, tip)),
  ),
};
