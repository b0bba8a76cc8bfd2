import type { DriftEvidence, Placement, QuotedLines } from "@fieldwork/core";

/** Whole lines of a file, and what is to stand in their place. Paths are from the top of the repository. */
export interface Edit {
  file: string;
  line: number;
  from: string;
  /** Null removes them. */
  to: string | null;
}

/** An edit that we propose, with the subject of its commit. */
export interface Offer extends Edit {
  subject: string;
}

/** A passage that a finding is about. */
export interface Side extends QuotedLines {
  file: string;
  /** What makes it hold: a stale line's fix, or its words if the other side is right. Absent unless those are plain. */
  rewrite?: Offer;
  /** The quote is a link's address. */
  isLink?: boolean;
  /** The document that the link reaches, if only its heading is lost. */
  page?: string;
  /** Its marker quotes nothing that the note has, and this is the likeliest passage. */
  isGuess?: boolean;
  /** Code is evidence, and is never changed from here. */
  isCode?: boolean;
  /** The file has edits that are not committed, so an edit of ours would not be committed either. */
  isUncommitted?: boolean;
}

/** A way to end a finding. With no `side`, all stands as it is. With no `offer`, the person supplies the words. */
export interface Choice {
  key: string;
  label: string;
  /** The position of the side that changes. */
  side?: number;
  offer?: Offer;
  /** Words of which the person picks one for the place of the side's quote, the likeliest first. */
  options?: { label: string; words: string }[];
  /** What the person writes becomes a note of its own. */
  isAnswer?: boolean;
}

/** Something that waits for a person's decision. */
export interface OpenFinding {
  id: string;
  kind: "stale" | "conflict" | "question";
  /** Those of its first side. */
  file: string;
  line: number;
  why: string;
  /** One for a stale line or a question, and two for a conflict. */
  sides: [Side, ...Side[]];
  /** Of a conflict's sides, history or the code shows the first to be the stale one. */
  isFirstStale?: boolean;
  evidence: DriftEvidence[];
  /** The commit that made it untrue. */
  since?: { commit: string; date?: string; subject?: string };
  question?: { id: string; text: string };
  /** The run that proposes it, if that waits for review. */
  run?: string;
  /** Absent at a past commit. */
  choices?: Choice[];
  /** Every name under which `drift` or a run would report it. */
  ids: string[];
  /** What marks it in the field. */
  markers: Placement[];
}

/** What a person has decided: that lines change, that a question has this answer, or that all stands as it is. */
export type Decision = { edit: Edit } | { answer: string } | { stands: true };
