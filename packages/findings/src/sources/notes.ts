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
import type { OpenFinding, Side } from "../finding.ts";
import type { Documents } from "./documents.ts";

/** A tension or a question, as the field holds it or a run proposes it. */
export interface Noted extends Pick<OpenFinding, "id" | "question" | "run"> {
  why?: string;
  /** A tension's two ends, or the passage that a question is about. */
  passages: CitedPassage[];
  marker?: Placement;
}

/** A question's id is random, and two runs may ask the same. */
const questionPrint = (text: string, about: string | undefined): string => digest([text.trim(), about], 16);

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
    // Its note has been deleted.
    if (!about && field.file(id)?.placements.some(({ kind }) => kind === "question")) return [];
    const passages = about ? evidenceFor(field, about).slice(1) : [{ id, file: fileOf(field, id) }];
    return { id: questionPrint(text, passages[0]?.id), why: about?.why, passages, question: { id, text } };
  });
}

/** More copies of a sentence than this are boilerplate. */
const COPIES = 5;

/** Where the passages stand. A marker says by itself whether it is open, so those of one that quotes nothing exactly are guessed. */
async function placesOf(
  repository: Repository,
  { passages, marker, why }: Noted,
  documents: Documents,
): Promise<Side[][]> {
  const files = passages.map(({ file }) => (file ? repository.toGit(file) : ""));
  const places = files.map((file, end) => documents.passages(file, passages[end]?.quote ?? "").slice(0, COPIES));
  if (places.every(({ length }) => length > 0) || (!marker && passages.every(({ quote }) => quote))) return places;
  const { opposedSentences } = await import("@fieldwork/workspace/edits/opposed-sentences");
  const likely = opposedSentences(
    files.map((file) => documents.prose(file)),
    [why, ...passages.map(({ quote }) => quote)].join(" "),
  );
  return files.map((file, end) => {
    const guess = documents.passage(file, likely?.[end] ?? "") ?? documents.opening(file);
    return places[end]?.length ? places[end] : guess ? [{ ...guess, isGuess: true }] : [];
  });
}

/** None if a passage is no longer there. A conflict is listed for each copy of its sentences, since only a person knows which is meant. */
export async function fromNotes(repository: Repository, noted: Noted, documents: Documents): Promise<OpenFinding[]> {
  const { id, why = "", passages, marker, question, run } = noted;
  const [ones = [], others] = await placesOf(repository, noted, documents);
  const isSame = (a: Side, b: Side): boolean => a.file === b.file && a.line === b.line && a.column === b.column;
  const pairs = others
    ? ones.flatMap((one) =>
        others.flatMap((other): OpenFinding["sides"][] => (isSame(one, other) ? [] : [[one, other]])),
      )
    : ones.slice(0, 1).map((one): OpenFinding["sides"] => [one]);
  return pairs.map((sides) => ({
    ...{ id, kind: question ? "question" : "conflict", file: sides[0].file, line: sides[0].line, question, run, sides },
    // The sentinel ends its reason with both passages, which are shown anyway.
    why: why.replace(/: “.*” but “.*”\.$/s, "."),
    evidence: [],
    ids: question ? [...new Set([id, questionPrint(question.text, passages[0]?.id)])] : [id],
    markers: marker ? [marker] : [],
  }));
}
