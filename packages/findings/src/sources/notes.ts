import {
  digest,
  type Field,
  openTensions,
  type Placement,
  QUESTION,
  THINKING_FIELD,
  tensionPrint,
} from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { type CitedPassage, evidenceFor, fileOf } from "@fieldwork/workspace/evidence";
import type { OpenFinding } from "../finding.ts";
import type { Documents } from "./documents.ts";

/** A tension or a question, as the field holds it or a run proposes it. */
export interface Noted extends Pick<OpenFinding, "id" | "question" | "run"> {
  why?: string;
  /** A tension's two ends, or the passage that a question is about. */
  passages: CitedPassage[];
  marker?: Placement;
}

/** A question's id is random, and two runs may ask the same. */
export const questionPrint = (text: string, about: string | undefined): string => digest([text.trim(), about], 16);

export function tensionsIn(field: Field): Noted[] {
  return openTensions(field).flatMap((marker) => {
    const passages = evidenceFor(field, marker);
    const ends = passages.map(({ id }) => id);
    return marker.kind === "tension"
      ? { id: tensionPrint(ends, marker.quotes ?? []), why: marker.why, passages, marker }
      : [];
  });
}

export const isAnswered = (field: Field, question: string): boolean =>
  field.placementsOn(question).some(({ kind }) => kind === "answer");

export function questionsIn(field: Field): Noted[] {
  return field.instancesOf(QUESTION).flatMap((id) => {
    if (isAnswered(field, id) || field.typesOf(id).includes(THINKING_FIELD)) return [];
    const text = field.body(id).text?.trim() ?? "";
    const about = field.placementsOf(id).find(({ kind }) => kind === "question");
    const passages = about ? evidenceFor(field, about).slice(1) : [{ id, file: fileOf(field, id) }];
    return { id: questionPrint(text, passages[0]?.id), why: about?.why, passages, question: { id, text } };
  });
}

/** Undefined if a passage is no longer there. A marker in the field says by itself whether it is open. */
export function fromNotes(
  repository: Repository,
  { id, why = "", passages, marker, question, run }: Noted,
  documents: Documents,
): OpenFinding | undefined {
  const [first, ...others] = passages.flatMap(({ file, quote }) => {
    const path = file && repository.toGit(file);
    const quoted = path && quote ? documents.passage(path, quote) : undefined;
    return quoted ?? ((path && (!quote || marker) && documents.opening(path)) || []);
  });
  if (!first || others.length + 1 < passages.length) return undefined;
  return {
    ...{ id, kind: question ? "question" : "conflict", file: first.file, line: first.line, question, run },
    // The sentinel ends its reason with both passages, which are shown anyway.
    why: why.replace(/: “.*” but “.*”\.$/s, "."),
    sides: [first, ...others],
    evidence: [],
    ids: question ? [...new Set([id, questionPrint(question.text, passages[0]?.id)])] : [id],
    markers: marker ? [marker] : [],
  };
}
