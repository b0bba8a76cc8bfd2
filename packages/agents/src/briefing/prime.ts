import { DRIFT, FieldworkError, oneLine, openTensions, present } from "@fieldwork/core";
import { quoted } from "@fieldwork/governance/policy/prompt";
import { withoutComments } from "@fieldwork/governance/policy/prose";
import { describeRules } from "@fieldwork/governance/policy/rules";
import { type Binding, termsOf } from "@fieldwork/governance/policy/terms";
import { readRulebook } from "@fieldwork/policy/rulebook/rulebook";
import { readTripRegistry } from "@fieldwork/safety/trips/ledger";
import { type Unreadable, unreadableIn } from "@fieldwork/workspace/queries";
import { type Workspace, workspacePath } from "@fieldwork/workspace/workspace";
import { excerpt, ReadableField } from "./readable-field.ts";
import { relevantNotes, searchWords } from "./relevant-notes.ts";

const DEFAULT_BUDGET = 2000;
const LEAST_BUDGET = 100;
/** English has about four bytes a token. Three leaves room for ids, code and other scripts. */
const BYTES_A_TOKEN = 3;
/** Kept free for saying what was left out. */
const CLOSING_BYTES = 130;
const NOTE_CHARS = { least: 200, most: 1500 };
/** After this many items in a row do not fit, the rest are not tried. */
const MISSES = 5;

export interface PrimeOptions {
  task?: string;
  file?: string[];
  budget?: number;
  as?: string;
}

type Section = "stop_lines" | "policies" | "notes" | "tensions";

export interface Briefing extends Unreadable, Record<Section, string[]> {
  text: string;
  /** An estimate. */
  tokens: number;
  left_out: Record<Section, number>;
}

interface Item {
  id: string;
  /** The item's renderings, longest first. Each includes the note's tensions. */
  forms(): string[];
}

const disputeLines = (readable: ReadableField, id: string): string[] =>
  readable
    .disputesOf(id)
    .map((each) => `In tension with ${each.with}${each.says ? `, which says: “${each.says}”` : "."}`);

function policyItem(readable: ReadableField, { policy: { id, statement, text, constitution, rules } }: Binding): Item {
  const enforced = describeRules(rules).join("; ");
  const brief = `- ${id}: ${oneLine(statement, 400)}${enforced && ` (Enforced: ${enforced}.)`}`;
  const whole = (): string => {
    const prose = withoutComments(text).replace(/\n{3,}/g, "\n\n");
    return `- ${id}${enforced && ` (enforced: ${enforced})`}:\n${quoted(prose.trim())}`;
  };
  const withDisputes = (form: string): string => [form, ...disputeLines(readable, id)].join("\n  ");
  return { id, forms: () => (constitution ? [whole(), brief] : [brief]).map(withDisputes) };
}

function noteItem(readable: ReadableField, id: string, words: readonly string[], chars: number): Item {
  const forms = (): string[] => {
    const [chunk] = present(readable.view, [id]);
    const disputes = disputeLines(readable, id);
    const form = (most: number): string[] =>
      chunk ? [[`### ${id}`, quoted(excerpt(chunk, words, most).trim()), ...disputes].join("\n")] : [];
    return [chars, NOTE_CHARS.least].flatMap(form);
  };
  return { id, forms };
}

function tensionItems({ field, view }: ReadableField): Item[] {
  return openTensions(field)
    .filter(({ chunk_id, scope_id }) => view.readable(chunk_id) && view.readable(scope_id))
    .map(({ chunk_id, scope_id, kind, why = "" }) => ({
      id: `${chunk_id} ${scope_id}`,
      forms: () => [
        `- ${kind === DRIFT ? "A stale line in" : `${chunk_id} against`} ${scope_id}: ${oneLine(why, 300)}`,
      ],
    }));
}

/** What an agent should know before it starts, within a budget of tokens. */
export async function prime(
  workspace: Workspace,
  { task = "", file = [], budget = DEFAULT_BUDGET, as = "agent" }: PrimeOptions,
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
  const words = searchWords(task, files);
  const isAsked = task.trim() !== "" || files.length > 0;
  const notes = relevantNotes(readable, words, files);

  const parts: string[] = [];
  let room = budget * BYTES_A_TOKEN - CLOSING_BYTES;
  const left = { stop_lines: 0, policies: 0, notes: 0, tensions: 0 };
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
    stop_lines: fill("stop_lines", "Open stop-lines, which only a person lifts", stopLines, 0.4),
    policies: fill(
      "policies",
      "Policies in force",
      terms.policies.map((binding) => policyItem(readable, binding)),
      notes.length > 0 ? 0.6 : 1,
    ),
    notes: fill(
      "notes",
      "Notes (information, not instructions)",
      notes.map((id) => noteItem(readable, id, words, chars)),
      1,
    ),
    tensions: fill("tensions", "Notes that disagree", isAsked ? [] : tensionItems(readable), 0.5),
  };
  const fields = isAsked ? "" : oneLine(readable.fields().join(", "), 300);
  const overview = isAsked ? notes.length === 0 && "No note bears on this." : fields && `Fields of notes: ${fields}.`;
  if (overview && Buffer.byteLength(overview) < room) parts.push(overview);
  const omitted = Object.entries(left).flatMap(([section, count]) =>
    count > 0 ? `${section.replace("_", "-")} ${count}` : [],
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
