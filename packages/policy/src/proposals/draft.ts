import { type Entry, FieldworkError } from "@fieldwork/core";
import { isConstitution, type Policy } from "@fieldwork/governance/policy/policy";
import { sentencesIn } from "@fieldwork/governance/policy/prose";
import { slug, unportable } from "@fieldwork/store/file-names";
import { parseFile } from "@fieldwork/store/format/parse";
import { withRulesFirst } from "@fieldwork/store/format/rules-first";
import { decode, withLineFeeds } from "@fieldwork/store/format/text";
import { editChunk } from "@fieldwork/store/format/write";
import { Layout } from "@fieldwork/store/layout";
import { located, policyFrom } from "../rulebook/files.ts";

export interface PolicyDraft {
  /** One sentence, which may have its explanation after it. Or a policy's whole file, front matter included. */
  text: string;
  explanation?: string;
  /** By default, the first words of the sentence. */
  name?: string;
  agents?: string[];
  /** More front matter: rules, and data such as `relates: [patterns/x]` for what it generalises. */
  keys?: Record<string, unknown>;
  /** It is meant to change the policy of that name. */
  amend?: boolean;
  /** It comes from a dispatch, which could otherwise place it outside its boundary. */
  unplaced?: boolean;
}

/** The policies that there are, and their files' bytes. */
export interface ExistingPolicies {
  policies: readonly Pick<Policy, "id" | "file" | "text">[];
  read(path: string): Uint8Array | string | undefined;
}

const MOST_CHARS = 100_000;

function readBack(path: string, content: string): { entry: Entry; policy: Policy } {
  const entry = parseFile(new Layout({}), path, content);
  if (!entry) throw new FieldworkError("USAGE", `${path} would be no policy.`);
  const read = policyFrom(entry);
  if ("policy" in read) return { entry, policy: read.policy };
  const { message, line, hint } = located(read.problem, Buffer.from(content));
  throw new FieldworkError("VALIDATION_ERROR", `The proposed policy cannot be read. ${message}`, { line, hint });
}

function idOf(typed: string | undefined, statement: string): string {
  const name = typed?.normalize().replace(/^policies\/|\.md$/g, "") ?? slug(statement);
  const fault = name.split("/").map(unportable).find(Boolean);
  if (fault) throw new FieldworkError("USAGE", `"${name}" cannot name a policy: ${fault}.`);
  return `policies/${name}`;
}

/** Appends an article to the constitution, as the next item if it ends in a list. */
function withArticle(text: string, article: string): string {
  const [, number, bullet] = /(?:^|\n)(?:(\d+)\.|([-*])) .*$/.exec(text) ?? [];
  const lead = number ? `\n${Number(number) + 1}. ` : bullet ? `\n${bullet} ` : "\n\n";
  return `${text}${lead}${article.replaceAll("\n\n", " ")}`;
}

/**
 * Renders a draft as a file, and parses it back as a policy. An amendment without front matter keeps the existing
 * rules, and one line added to the constitution keeps its other articles.
 */
export function fileOf(draft: PolicyDraft, existing?: ExistingPolicies): { policy: Policy; content: string } {
  const parts = [draft.text, draft.explanation ?? ""].map((part) => withLineFeeds(part).trim());
  const whole = parts.filter(Boolean).join("\n\n");
  if (whole.length > MOST_CHARS)
    throw new FieldworkError("INVALID_REQUEST", `A policy has at most ${MOST_CHARS} characters.`);
  const keys = { ...(draft.agents && { agents: draft.agents }), ...draft.keys };
  const alone = editChunk(withRulesFirst(`${whole}\n`), keys);
  const { entry, policy } = readBack("policies/draft.md", alone);
  if (sentencesIn(policy.text).length === 0)
    throw new FieldworkError("USAGE", "A policy needs a sentence that says what the rule is.", {
      hint: 'fieldwork policy propose "Never deploy on a Friday." --why "Nobody is there to roll back."',
    });
  if (draft.unplaced && (entry.record.chunk?.spec || entry.record.placements.some(({ via }) => via === "reference")))
    throw new FieldworkError("INVALID_REQUEST", "A proposed policy has no `instance`, `relates` or `spec`.");

  const id = idOf(draft.name, policy.statement);
  const replaced = draft.amend ? existing?.policies.find((each) => each.id === id) : undefined;
  if (draft.amend && !replaced && !isConstitution(id))
    throw new FieldworkError("NOT_FOUND", `There is no policy ${id} to amend.`, {
      hint: "`fieldwork policy list` names them.",
    });
  const source = replaced && policy.text === whole ? existing?.read(replaced.file) : undefined;
  const text = replaced && isConstitution(id) && !parts[0]?.includes("\n") ? withArticle(replaced.text, whole) : whole;
  const content = source === undefined ? alone : editChunk(withRulesFirst(decode(source)), keys, { text });
  return { policy: readBack(replaced?.file ?? `${id}.md`, content).policy, content };
}
