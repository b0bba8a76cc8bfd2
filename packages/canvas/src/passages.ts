import type { Field } from "@fieldwork/core";
import type { CitedPassage } from "@fieldwork/workspace/evidence";
import { titleOf } from "./graph-nodes.ts";

/** A quoted passage among the words around it, so that a reviewer can judge it where it stands. */
export interface QuoteInContext extends CitedPassage {
  title: string;
  before: string;
  after: string;
}

const CONTEXT_CHARS = 150;

const flowing = (text: string): string => text.replace(/^#+ +(.*)$/gm, "$1 ·").replace(/\s+/g, " ");

export function passageOf(field: Field, evidence: CitedPassage): QuoteInContext {
  const { id, quote = "" } = evidence;
  const title = titleOf(field, id);
  const text = flowing((field.body(id).text ?? "").replace(/^\s*#+ .*/, "")).trim();
  const quoted = flowing(quote).trim();
  const start = text.indexOf(quoted);
  if (start < 0) return { ...evidence, title, before: "", after: "" };
  const [before, after] = [text.slice(0, start), text.slice(start + quoted.length)];
  return {
    ...evidence,
    title,
    before: before.length > CONTEXT_CHARS ? before.slice(-CONTEXT_CHARS).replace(/^\S*/, "…") : before,
    after: after.length > CONTEXT_CHARS ? after.slice(0, CONTEXT_CHARS).replace(/\S*$/, "…") : after,
  };
}
