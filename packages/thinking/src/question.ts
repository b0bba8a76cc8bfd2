import {
  contractOf,
  digest,
  FieldworkError,
  RESERVED_FIELDS,
  refusal,
  THINKING_FIELD,
  Transition,
} from "@fieldwork/core";
import type { Versions } from "@fieldwork/runtime/field/branches";
import { slug } from "@fieldwork/store/file-names";
import { planDeclaration } from "@fieldwork/store/plan/declare";
import { Draft } from "@fieldwork/store/plan/draft";
import type { State } from "@fieldwork/store/store";
import { lookUp } from "@fieldwork/workspace/lookup";
import type { Workspace } from "@fieldwork/workspace/workspace";

const DEFAULT_HOME = "thinking";
const NAME_CHARS = 40;

export interface QuestionPlan {
  /** The id of the thinking field. */
  id: string;
  /** The field of notes that contains it. */
  home: string;
  /** The files to write. Empty if the question was asked before. */
  versions: Versions;
}

/** The thinking field for a question: the one that has it already, or else a new one. Nothing is written yet. */
export function planQuestion(workspace: Workspace, start: State, question: string, named?: string): QuestionPlan {
  const { field, layout } = start;
  const home = named === undefined || named === DEFAULT_HOME ? DEFAULT_HOME : lookUp(workspace, start, named);
  const asked = field
    .instancesOf(THINKING_FIELD)
    .find((id) => field.body(id).text === question && (id === home || field.typesOf(id).includes(home)));
  if (asked !== undefined) return { id: asked, home, versions: new Map() };
  if (contractOf(field, home) || RESERVED_FIELDS.includes(home.split("/")[0] ?? ""))
    throw new FieldworkError(
      "VALIDATION_ERROR",
      `${home} keeps to its own kind of member, so it cannot hold a question.`,
      {
        hint: `To think about its notes, pass --read ${home} in place of --field.`,
      },
    );

  const source = { field, layout, read: () => undefined };
  const folder = new Draft(source);
  if (!field.file(home)) folder.write(`fields/${home}/_index.md`, "# Thinking\n");
  const plain = `${home}/${slug(question, NAME_CHARS)}`;
  const isAmbiguous = field.file(plain) !== undefined || slug(question, 500) !== slug(question, NAME_CHARS);
  const id = isAmbiguous ? `${plain}-${digest(question, 4)}` : plain;
  const placements = [home, THINKING_FIELD].map((scope_id) => ({ scope_id, type: "instance" as const }));
  const { draft } = planDeclaration({ ...source, field: folder.field }, [
    { id, key: question, body: { text: question }, placements },
  ]);
  const entries = new Map([...folder.entries, ...draft.entries]);
  const errors = new Transition(field, entries).newErrors();
  if (errors.length > 0) throw refusal("The question cannot be added", errors);
  const files = [...folder.files, ...draft.files];
  return {
    id,
    home,
    versions: new Map(files.map(([path, content]) => [path, { content, entry: entries.get(path) ?? null }])),
  };
}
