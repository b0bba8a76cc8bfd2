import { FieldworkError } from "@fieldwork/client";
import { extract } from "@fieldwork/text";
import type { Adviser } from "../field/adviser.ts";
import { LEAST_SCORES, rounded } from "../field/findings.ts";
import type { ModelClient } from "../field/models.ts";
import { type Note, notesOf } from "../notes/note.ts";
import { bodyOf } from "../notes/note-index.ts";
import { adviceOn } from "./advice.ts";
import { claimsOf } from "./claims.ts";
import { findingOf } from "./conflict.ts";
import { isPassageBeside, judgePassage } from "./passage.ts";
import { judgedLocally } from "./tensions.ts";

export interface Comparison {
  contradiction: boolean;
  /** From 0 to 1, and at least 0.5 exactly for a contradiction. */
  score: number;
  why: string;
}

const MOST_CHARS = 100_000;
const LEAST = LEAST_SCORES.tension;
const COMPATIBLE = "Nothing in one rules out the other.";

function comparison(score: number, against: string, otherwise: string = COMPATIBLE): Comparison {
  return score >= LEAST
    ? { contradiction: true, score: rounded(score), why: against }
    : { contradiction: false, score: Math.min(rounded(score), LEAST - 0.01), why: otherwise };
}

/** Treats every sentence as a claim, even in the past tense or with "would", since the user asked to compare it. */
function meant(note: Note): Note {
  if (claimsOf(note).length > 0) return note;
  return { ...note, passages: note.passages.map((passage) => ({ ...passage, stance: "claim" })) };
}

async function asField(notes: Note[], models: ModelClient): Promise<Comparison> {
  const best = (await judgedLocally(notes, models)).find(({ sides: [a, b] }) => a.note !== b.note);
  return comparison(best?.score ?? 0, best ? findingOf(best).why : "");
}

async function locally(a: Note, b: Note, models: ModelClient): Promise<Comparison> {
  const [rule = a, passage = b] = [a, b].sort((x, y) => bodyOf(x).length - bodyOf(y).length);
  const [said, ruled] = [bodyOf(passage), bodyOf(rule)];
  const judged = isPassageBeside(said, ruled) ? await judgePassage(said, ruled, models) : undefined;
  if (!judged) return asField([a, b], models);
  const whole = comparison(
    judged.score,
    `The longer one implies the opposite of ${extract(ruled, 160)}.`,
    judged.supports ? "The longer one bears the other out." : COMPATIBLE,
  );
  if (whole.contradiction) return whole;
  const single = await asField([a, b], models);
  return single.score > whole.score ? single : whole;
}

/**
 * Reads two statements as the sentinel would read a field of those two notes. A passage is also read whole against a
 * short rule. A completion model has the last word, if it gives a reason.
 */
export async function compare(a: string, b: string, models: ModelClient, adviser?: Adviser): Promise<Comparison> {
  if (Math.max(a.length, b.length) > MOST_CHARS)
    throw new FieldworkError("INVALID_REQUEST", `A statement holds at most ${MOST_CHARS} characters.`, {
      hint: "For longer texts, add both to a field and use `fieldwork run sentinel`.",
    });
  const chunks = [a, b].map((text, at) => ({
    id: `${at}`,
    spec: {},
    body: { text: text.normalize() },
    placements: [],
  }));
  const [x, y] = notesOf(chunks).map(meant);
  if (!x || !y) return comparison(0, "", "One of the two has no sentence to compare.");
  if (x.retired || y.retired) return comparison(0, "", "One of the two says that it no longer holds.");
  const advice = adviser && (await adviceOn(x, y, adviser));
  return advice ? comparison(advice.score, advice.why, advice.why) : locally(x, y, models);
}
