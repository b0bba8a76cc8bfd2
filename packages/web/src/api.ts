/** What the page asks of its server. `cli/src/ui/operations.ts` answers each of these. */
import type { AddedThought, Seen, ThoughtDraft, Verdict } from "@fieldwork/operations/canvas/acts";
import type { Sight } from "@fieldwork/operations/canvas/canvas";
import type { Fate } from "@fieldwork/operations/canvas/fates";
import type { Health } from "@fieldwork/operations/canvas/health";
import type { Lanes } from "@fieldwork/operations/canvas/lanes";
import type { Choices, ListedRun, Overview } from "@fieldwork/operations/canvas/overview";
import type { Passage } from "@fieldwork/operations/canvas/passages";
import type { Moment, Narrowed, ReadChunk } from "@fieldwork/operations/canvas/reading";
import type { Picture } from "@fieldwork/operations/canvas/scene";
import type { Accepted } from "@fieldwork/review/accept";
import type { Log } from "@fieldwork/review/log/log";
import type { Rejected } from "@fieldwork/review/reject";
import type { Review, ShownFinding } from "@fieldwork/review/review";
import type { ShownTrip } from "@fieldwork/safety/list";
import type { StateDiff } from "@fieldwork/workspace/diff/diff";
import type { Saved } from "@fieldwork/workspace/edits/save";

export interface Card extends ShownFinding {
  headline: string;
  passages: Passage[];
  fate?: Fate;
}

export interface Sheet extends Omit<Review, "findings"> {
  sections: { title: string; cards: Card[] }[];
  /** What a reviewer should know before accepting. */
  cautions: string[];
  model: string;
  duration: string;
}

interface Call<Input, Output> {
  input: Input;
  output: Output;
}
type Nothing = Record<string, never>;

export interface Reads {
  overview: Call<Nothing, Overview>;
  runs: Call<Nothing, ListedRun[]>;
  choices: Call<Nothing, Choices>;
  picture: Call<Sight & { since?: string }, Picture>;
  narrow: Call<Sight & { scopes: string[]; q: string }, Narrowed>;
  chunk: Call<Sight & { id: string }, ReadChunk>;
  history: Call<{ id: string; at?: string }, Log>;
  moments: Call<Nothing, Moment[]>;
  lanes: Call<{ run: string; depth: number }, Lanes>;
  review: Call<{ run: string }, Sheet>;
  compare: Call<{ a: string; b: string; scopes: string[] }, StateDiff>;
  health: Call<Nothing, Health>;
  trip: Call<{ id: string }, ShownTrip>;
}

export interface Writes {
  start: Call<{ field: string; invocables: string[] }, { run: string }>;
  think: Call<{ field?: string; question: string }, { run: string }>;
  cancel: Call<{ run: string }, { run: string }>;
  thought: Call<ThoughtDraft, AddedThought>;
  answer: Call<{ question: string; run?: string; text: string }, Saved>;
  accept: Call<Verdict, Accepted>;
  reject: Call<Seen & { why?: string }, Rejected>;
}
