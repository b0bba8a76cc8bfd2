import {
  type DeclaredChunk,
  FieldworkError,
  intersect,
  LIMITS,
  outsideBoundary,
  type Request,
  type ScopeResult,
  Transition,
  type WrittenPlacement,
} from "@fieldwork/core";
import { isUnended } from "@fieldwork/ledger/run-record";
import type { Dispatch } from "./dispatch.ts";
import { readableId, resolveDeclaration } from "./field/references.ts";
import { findWorkers, launch, prepare } from "./launch.ts";

/** Starts a child with the requested rights, limited to its parent's. */
export function dispatchChild(parent: Dispatch, { invocable: name, args }: Request<"dispatch">): string {
  const { run, member } = parent;
  const { shared, start, settings } = run;
  requireRoom(parent);
  // Invocables come from the person's checkout: one that a dispatch has just written is only a proposal.
  const [found, ...others] = findWorkers(run, start.field, name, settings.builtIns);
  if (!found || others.length > 0)
    throw new FieldworkError("INVALID_REQUEST", `"${name}" names several invocables. Dispatch each of them.`);
  if (found.mode === "files" && run.record.watch)
    throw new FieldworkError("INVALID_REQUEST", `${found.name} edits files, which \`watch\` does not run.`);

  const { readBoundary, writeBoundary, instruction, guidelines, remember } = args;
  const named = (reference: string): DeclaredChunk => ({
    id: readableId(shared.fieldOf(member), shared.accessOf(member), reference),
  });
  const chunks = (args.chunks ?? []).map((chunk) => (typeof chunk === "string" ? named(chunk) : chunk));
  const existing = chunks.flatMap(({ id }) => (id !== undefined && shared.fieldOf(member).file(id) ? id : []));
  const idsOf = (references: string[]): string[] => references.map((reference) => knownAs(parent, reference));
  const write = writeBoundary ? idsOf(writeBoundary) : [...(member.rights.write[0] ?? [])];
  const read = [...(readBoundary ? idsOf(readBoundary) : (member.rights.read[0] ?? [])), ...existing];
  const field = [...write, ...read].find(shared.accessOf(member).canRead) ?? member.field;
  const child = prepare(
    run,
    { ...found, timeoutMs: Math.min(args.timeout ?? found.timeoutMs, found.timeoutMs) },
    { field, read, write, instruction, guidelines, remember },
    parent,
  );
  const { id, rights } = child.member;
  const lent = [...rights.types].filter((type) => !member.rights.types.has(type));
  member.rights.own.add(id);
  for (const type of lent) member.rights.types.add(type);
  try {
    // A new chunk becomes the child's own. One that exists is only pointed to, which grants nothing over it.
    const placed = chunks.map((chunk): DeclaredChunk => {
      const type = chunk.id !== undefined && existing.includes(chunk.id) ? "relates" : "instance";
      return { ...chunk, placements: [...(chunk.placements ?? []), { scope_id: id, type }] };
    });
    const check = (transition: Transition): void => checkArguments(child, transition);
    const declared = resolveDeclaration(shared.fieldOf(member), shared.accessOf(member), member.id, placed);
    parent.wrote(shared.apply(member, declared, { check }));
  } catch (error) {
    member.rights.own.delete(id);
    for (const type of lent) member.rights.types.delete(type);
    shared.setScope(id, null);
    throw error;
  }
  launch(child);
  return id;
}

function requireRoom({ run, depth, children }: Dispatch): void {
  const running = children.filter(({ record }) => isUnended(record)).length;
  const [limit] = [
    depth >= LIMITS.dispatchDepth && `Dispatches nest at most ${LIMITS.dispatchDepth} deep.`,
    running >= LIMITS.fanOut && `A dispatch has at most ${LIMITS.fanOut} children running. Await some first.`,
    run.dispatches.length >= LIMITS.dispatchesPerRun && `A run has at most ${LIMITS.dispatchesPerRun} dispatches.`,
  ].filter(Boolean);
  if (limit) throw new FieldworkError("DISPATCH_FAILED", limit);
}

/** A scope that the parent cannot read is kept as it was typed, so that nothing tells whether it exists. */
function knownAs({ run: { shared }, member }: Dispatch, reference: string): string {
  const [id, ...others] = shared.fieldOf(member).resolve(reference);
  return id !== undefined && others.length === 0 && shared.accessOf(member).canRead(id) ? id : reference;
}

/** An invocable's spec is a contract on its arguments. They are tried as its instances, in a state that is never kept. */
function checkArguments({ invocable, member, run }: Dispatch, { after }: Transition): void {
  const own = invocable.file === undefined ? undefined : run.start.records.get(invocable.file)?.chunk;
  if (!own?.spec) return;
  const given = after.placementsOn(member.id).map(({ chunk_id }) => chunk_id);
  const refuse = (why: string): FieldworkError =>
    new FieldworkError("VALIDATION_ERROR", `The arguments do not fit ${invocable.name}: ${why}`);
  if (given.length === 0 && own.spec.required?.length)
    throw refuse(`it needs one with ${own.spec.required.join(", ")}.`);
  const instance = (chunk: string, scope: string): WrittenPlacement => ({
    chunk,
    scope,
    type: "instance",
    via: "reference",
    line: 1,
    column: 1,
  });
  const placements = own.spec.propagate
    ? [instance(member.id, own.id), ...given.map((id) => instance(id, member.id))]
    : given.map((id) => instance(id, own.id));
  const [error] = new Transition(
    after,
    new Map([["arguments", { record: { path: "arguments", placements }, body: {} }]]),
  ).newErrors();
  if (error) throw refuse(error.message);
}

export function childrenNamed({ children }: Dispatch, ids: readonly string[]): Dispatch[] {
  return ids.map((id) => {
    const child = children.find(({ member }) => member.id === id);
    if (!child) throw outsideBoundary(`The dispatch "${id}"`);
    return child;
  });
}

/** Each child's scope once they have all ended, with how it ended in the scope's own body. */
export async function awaitChildren(parent: Dispatch, ids: readonly string[]): Promise<Record<string, ScopeResult>> {
  const { run, member } = parent;
  const children = childrenNamed(parent, ids);
  await parent.idle(run.barrier.blockedOn(member.id, Promise.all(children.map(({ ended }) => ended))));
  const results = children.map(({ record: { id, status, reason, reply, breaches } }) => {
    const result = intersect(run.shared.viewOf(member), { scopes: [id] });
    const scope = result.scope.map((chunk) => ({ ...chunk, body: { ...chunk.body, status, reason, reply, breaches } }));
    return [id, { ...result, scope }] as const;
  });
  const head = await run.head();
  return Object.fromEntries(results.map(([id, result]) => [id, { ...result, head }]));
}
