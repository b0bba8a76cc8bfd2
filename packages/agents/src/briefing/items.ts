import { DRIFT, type Field, oneLine, type View } from "@fieldwork/core";
import { quoted } from "@fieldwork/governance/policy/prompt";
import { withoutComments } from "@fieldwork/governance/policy/prose";
import { describeRules } from "@fieldwork/governance/policy/rules";
import type { Binding } from "@fieldwork/governance/policy/terms";
import { type CaveatFinder, caveatLines } from "@fieldwork/search/caveats/caveats";
import { type Hit, placed } from "@fieldwork/search/searcher";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { excerpt } from "./readable-field.ts";

export const NOTE_CHARS = { least: 200, most: 1500 };
/** The hook enforces a rule and explains a refusal, so a long list of globs would only take the room of notes. */
const RULES_CHARS = 100;

/** One entry of a briefing. */
export interface Item {
  id: string;
  /** Its renderings, longest first. Each includes what is known against it. */
  forms(): string[];
}

export function policyItem(
  caveats: CaveatFinder,
  { policy: { id, statement, text, constitution, rules } }: Binding,
): Item {
  const enforced = describeRules(rules)
    .map((rule) => oneLine(rule, RULES_CHARS))
    .join("; ");
  const brief = `- ${id}: ${oneLine(statement, 400)}${enforced && ` (Enforced: ${enforced}.)`}`;
  const whole = (): string => {
    const prose = withoutComments(text)
      .replace(/\n{3,}/g, "\n\n")
      .replace(/^\s*# Constitution\n/, "");
    return `- ${id}${enforced && ` (enforced: ${enforced})`}:\n${quoted(prose.trim())}`;
  };
  const withCaveats = (form: string): string => [form, ...caveatLines(caveats.of(id))].join("\n  ");
  return { id, forms: () => (constitution ? [whole(), brief] : [brief]).map(withCaveats) };
}

/** A retired note is named and not quoted, since an agent would act on its words. */
export function noteItem(workspace: Workspace, field: Field, caveats: CaveatFinder, hit: Hit, chars: number): Item {
  const { id } = hit;
  const forms = (): string[] => {
    const [{ file, line }, known] = [placed(workspace, field, hit), caveats.of(id)];
    const heading = `### ${id} (${file}:${line})`;
    if (known.retired) return [[heading, ...caveatLines({ retired: known.retired })].join("\n")];
    const form = (most: number): string =>
      [
        heading,
        ...caveatLines(known),
        quoted(excerpt(field.body(id).text ?? "", most, hit.passage()?.start).trim()),
      ].join("\n");
    return [chars, NOTE_CHARS.least].map(form);
  };
  return { id, forms };
}

export function titleItem(field: Field, caveats: CaveatFinder, id: string): Item {
  const { title, text = "" } = field.body(id);
  const gist = typeof title === "string" ? title : (/^#+ (.+)/m.exec(text.slice(0, 1000))?.[1] ?? text);
  return { id, forms: () => [`- ${id}: ${oneLine(gist, 80)}${caveats.of(id).retired ? " (retired)" : ""}`] };
}

export function tensionItems(caveats: CaveatFinder, { readable }: View): Item[] {
  return caveats.open
    .filter(({ ends }) => ends.every(readable))
    .map(({ tension: { kind, why = "" }, ends: [one, other], run }) => ({
      id: `${one} ${other}`,
      forms: () => [
        `- ${kind === DRIFT ? "A stale line in" : `${one} against`} ${other}: ${oneLine(why, 300)}${run ? " (not yet reviewed)" : ""}`,
      ],
    }));
}

export function staleItems({ repository }: Workspace, caveats: CaveatFinder, { field }: View): Item[] {
  return caveats.staleNotes().flatMap((id) => {
    const { retired, stale = [] } = caveats.of(id);
    const [file, told] = [repository.toGit(field.file(id)?.path ?? ""), caveatLines({ retired, stale })];
    const lines = `- ${file}: ${stale.length > 1 ? "lines" : "line"} ${stale.map(({ line }) => line).join(", ")}`;
    return told.length > 0 ? { id, forms: () => [`- ${file}: ${told.join("\n  ")}`, ...(retired ? [] : [lines])] } : [];
  });
}
