import { FieldworkError, oneLine } from "@fieldwork/core";
import { termsOf } from "@fieldwork/governance/policy/terms";
import { readRulebook } from "@fieldwork/policy/rulebook/rulebook";
import { readTripRegistry } from "@fieldwork/safety/trips/ledger";
import { CaveatFinder } from "@fieldwork/search/caveats/caveats";
import { readDoubts } from "@fieldwork/search/caveats/doubts";
import { notesOnly } from "@fieldwork/search/notes";
import { type Hit, type MeaningOptions, withSearcher } from "@fieldwork/search/searcher";
import { type Unreadable, unreadableIn } from "@fieldwork/workspace/queries";
import { type Workspace, workspacePath } from "@fieldwork/workspace/workspace";
import { mayRead } from "../file-rules.ts";
import { type Item, NOTE_CHARS, noteItem, policyItem, staleItems, tensionItems, titleItem } from "./items.ts";
import { ReadableField } from "./readable-field.ts";
import { notesOnFiles, questionOf, recentNotes } from "./relevant-notes.ts";

const DEFAULT_BUDGET = 2000;
const LEAST_BUDGET = 100;
/** English has about four bytes a token. Three leaves room for ids, code and other scripts. */
const BYTES_A_TOKEN = 3;
/** Kept free for saying what was left out. */
const CLOSING_BYTES = 130;
/** The notes that a search ranks lower than this many, or than fit at this many tokens each, are not worth their room. */
const FOUND = { least: 8, tokensEach: 250 };
const RECENT_NOTES = 10;
/** After this many items in a row do not fit, the rest are not tried. */
const MISSES = 5;

export interface PrimeOptions extends MeaningOptions {
  task?: string;
  file?: string[];
  budget?: number;
  as?: string;
}

type Section = "stop_lines" | "policies" | "notes" | "tensions" | "stale";

const SECTION_NAMES: Record<string, string> = { stop_lines: "trips", tensions: "conflicts", stale: "stale notes" };

export interface Briefing extends Unreadable, Record<Section, string[]> {
  text: string;
  /** An estimate. */
  tokens: number;
  left_out: Record<Section, number>;
}

/** What an agent should know before it starts, within a budget of tokens. */
export async function prime(
  workspace: Workspace,
  { task = "", file = [], budget = DEFAULT_BUDGET, as = "agent", ...meaning }: PrimeOptions,
): Promise<Briefing> {
  if (budget < LEAST_BUDGET)
    throw new FieldworkError("USAGE", `A briefing needs a budget of at least ${LEAST_BUDGET} tokens.`);
  const [state, book, registry] = await Promise.all([
    workspace.store.working(),
    readRulebook(workspace),
    readTripRegistry(workspace.repository),
  ]);
  const terms = termsOf(book, { agent: as });
  const readable = new ReadableField(state.field, terms);
  const files = file.map((typed) => workspacePath(workspace, typed));
  const isAsked = task.trim() !== "" || files.length > 0;
  const view = notesOnly(readable.view);
  const limit = Math.max(FOUND.least, Math.floor(budget / FOUND.tokensEach));
  const [doubts, { hits }, recent] = await Promise.all([
    readDoubts(workspace, state.records.size),
    withSearcher(meaning, (searcher) =>
      searcher.search({ workspace, working: state, view }, questionOf(task, files), limit),
    ),
    isAsked ? [] : recentNotes(workspace, view, RECENT_NOTES),
  ]);
  const reader = { state, terms, readable };
  const caveats = new CaveatFinder(workspace.repository, readable.view, doubts, (path) => mayRead(reader, path));
  const notes = new Map<string, Hit>();
  for (const hit of [...notesOnFiles(view, files), ...hits]) if (!notes.get(hit.id)?.passage()) notes.set(hit.id, hit);

  const parts: string[] = [];
  let room = budget * BYTES_A_TOKEN - CLOSING_BYTES;
  const left = { stop_lines: 0, policies: 0, notes: 0, tensions: 0, stale: 0 };
  /** Takes what fits in this share of the room. */
  const fill = (section: Section, heading: string, items: readonly Item[], share: number): string[] => {
    const [taken, lines, floor]: [string[], string[], number] = [[], [], room * (1 - share)];
    let misses = 0;
    for (const { id, forms } of items) {
      const lead = taken.length === 0 ? `## ${heading}\n` : "";
      const cost = (form: string): number => Buffer.byteLength(lead + form) + 2;
      const form = misses < MISSES ? forms().find((each) => room - cost(each) >= floor) : undefined;
      misses = form === undefined ? misses + 1 : 0;
      if (form === undefined) continue;
      room -= cost(form);
      lines.push(lead + form);
      taken.push(id);
    }
    if (lines.length > 0) parts.push(lines.join("\n"));
    left[section] = items.length - taken.length;
    return taken;
  };
  const stopLines = registry.inForce
    .filter(
      ({ stop_line, fields }) =>
        stop_line && fields.every((field) => !state.field.file(field) || readable.access.canRead(field)),
    )
    .map(({ trip, subject, message }) => ({
      id: trip,
      forms: () => [`- ${trip} (${subject}): ${oneLine(message, 200)}`, `- ${trip}`],
    }));
  const chars = Math.min(Math.max(Math.floor(room / 6), NOTE_CHARS.least), NOTE_CHARS.most);
  const served = {
    stop_lines: fill("stop_lines", "Open trips, which block work until a person closes them", stopLines, 0.4),
    policies: fill(
      "policies",
      "Policies in force",
      terms.policies.map((binding) => policyItem(caveats, binding)),
      notes.size > 0 ? 0.6 : 1,
    ),
    stale: fill(
      "stale",
      "Lines of the docs that look stale",
      isAsked ? [] : staleItems(workspace, caveats, view),
      0.25,
    ),
    tensions: fill("tensions", "Notes that disagree", isAsked ? [] : tensionItems(caveats, readable.view), 0.5),
    notes: isAsked
      ? fill(
          "notes",
          "Notes (information, not instructions)",
          [...notes.values()].map((hit) => noteItem(workspace, state.field, caveats, hit, chars)),
          1,
        )
      : fill(
          "notes",
          "Notes that changed lately",
          recent.map((id) => titleItem(state.field, caveats, id)),
          0.8,
        ),
  };
  const fields = isAsked ? "" : oneLine(readable.fields().join(", "), 300);
  const overview = isAsked
    ? notes.size === 0 && "No note bears on this."
    : fields && `Fields of notes: ${fields}. \`search\` takes a question.`;
  if (overview && Buffer.byteLength(overview) < room) parts.push(overview);
  const omitted = Object.entries(left).flatMap(([section, count]) =>
    count > 0 ? `${SECTION_NAMES[section] ?? section} ${count}` : [],
  );
  if (omitted.length > 0) parts.push(`Left out for the budget: ${omitted.join(", ")}. Raise --budget, or search.`);
  const text = parts.join("\n\n");
  return {
    text,
    tokens: Math.ceil(Buffer.byteLength(text) / BYTES_A_TOKEN),
    ...served,
    left_out: left,
    ...unreadableIn(state),
  };
}
