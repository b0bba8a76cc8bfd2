import * as z from "zod";
import { count, get, name, post, words } from "./call.ts";

const decision = z.union([
  z.object({ edit: z.object({ file: name, line: z.int().positive(), from: words, to: words.nullable() }) }),
  z.object({ answer: words }),
  z.object({ stands: z.literal(true) }),
]);

export const CALLS = {
  findings: get({}, ({ findings }) => findings.read()),
  document: get({ id: name, file: name }, ({ findings }, { id, file }) => findings.document(id, file)),
  author: get({ id: name, file: name, line: count(10_000_000) }, ({ findings }, { id, file, line }) =>
    findings.authorOf(id, file, line),
  ),
  trend: get({}, ({ trend }) => trend.points()),
  settle: post({ id: name, decision, commit: z.boolean() }, ({ findings }, { id, decision, commit }) =>
    findings.settle(id, decision, commit),
  ),
  undo: post({ undo: name }, ({ findings }, { undo }) => findings.undo(undo)),
};
