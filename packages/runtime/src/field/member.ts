import { acceptedTypes, type Field, FieldworkError, type Rights } from "@fieldwork/core";
import { dispatchBranch } from "@fieldwork/ledger/names";
import type { Invocable } from "../invocables/invocable.ts";

/** One dispatch, as far as the field is concerned. */
export interface Member {
  id: string;
  run: string;
  invocable: string;
  /** Whom it works as. By default, its invocable. */
  agent: string;
  branch: string;
  /** The field that it was started on. */
  field: string;
  rights: Rights;
  parent?: Member;
  /** Under `watch`, the chunks that the person has edited since it last read them or was told of changes. */
  unseenEdits: Set<string>;
}

/** What is asked of a dispatch. */
export interface Task {
  /** The agent that it works as. */
  as?: string;
  instruction?: string;
  guidelines?: string[];
  remember?: boolean;
  /** The pattern that it is to carry out. */
  pattern?: string;
}

/** The scopes that whoever starts a dispatch lets it read and write. */
export interface Grant extends Task {
  /** The names of the run's other invocables. */
  beside?: string[];
  field: string;
  read: string[];
  write: string[];
}

export const agentOf = (invocable: Invocable, grant: Grant): string =>
  invocable.isPerson ? invocable.name : (grant.as ?? invocable.agent ?? invocable.name);

export function newMember(
  field: Field,
  { id, run }: Pick<Member, "id" | "run">,
  invocable: Invocable,
  grant: Grant,
  parent?: Member,
): Member {
  return {
    id,
    run,
    invocable: invocable.name,
    agent: agentOf(invocable, grant),
    branch: dispatchBranch(id),
    field: grant.field,
    rights: rightsOf(field, id, invocable, grant, parent?.rights),
    parent,
    unseenEdits: new Set(),
  };
}

/** What the grant, the invocable's own limits and the parent's rights all allow. `field` is the run's starting state. */
export function rightsOf(field: Field, id: string, invocable: Invocable, grant: Grant, parent?: Rights): Rights {
  const limit = (references: string[]): string[] =>
    references.map((reference) => ownLimit(field, invocable, reference));
  const inherited = (boundaries: Rights["read"] = []): string[][] =>
    boundaries.map((scopes) => [...scopes, ...(parent?.own ?? [])]);
  const { read, write } = invocable;
  return {
    own: new Set([id]),
    types: new Set(argumentTypes(field, invocable)),
    read: [
      [...grant.read, ...grant.write],
      ...(read ? [limit([...read, ...(write ?? [])])] : []),
      ...inherited(parent?.read),
    ],
    write: [grant.write, ...(write ? [limit(write)] : []), ...inherited(parent?.write)],
  };
}

/** The types that an invocable's spec accepts. Those kept beside it are part of its interface, open to any caller. */
function argumentTypes(field: Field, { file }: Invocable): string[] {
  const chunk = file === undefined ? undefined : field.records.get(file)?.chunk;
  const types = chunk?.spec?.accepts?.flatMap((name) => acceptedTypes(field, chunk.id, name)) ?? [];
  return types.filter((type) => field.file(type)?.path.startsWith("fields/invocables/"));
}

function ownLimit(field: Field, { name, file }: Invocable, reference: string): string {
  const [id, ...others] = field.resolve(reference, "reference", file);
  if (id !== undefined && others.length === 0) return id;
  throw new FieldworkError(
    "VALIDATION_ERROR",
    `The program ${name} is limited to "${reference}", which names no single field or note.`,
    { file },
  );
}
