import type { Connection } from "@fieldwork/agents/mcp/connection";
import type { Reader } from "@fieldwork/agents/mcp/reader";
import { type DeclaredChunk, FieldworkError, type OpName, RESERVED_FIELDS, type Results } from "@fieldwork/core";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import { readableId } from "@fieldwork/runtime/field/references";

export const idsOf = ({ readable }: Reader, references: readonly string[]): string[] =>
  references.map((each) => readableId(readable.field, readable.access, each.normalize()));

/** Asks what a dispatch could ask through the protocol. The runtime loads with the first write. */
export async function operate<Op extends OpName>(dispatch: Dispatch, op: Op, request: object): Promise<Results[Op]> {
  return (await import("@fieldwork/runtime/execute")).perform(dispatch, op, request) as Promise<Results[Op]>;
}

/** A note of an earlier run can be read, but a branch cannot rest on what may yet be rejected. */
export async function apply(
  reader: Reader,
  dispatch: Dispatch,
  chunk: DeclaredChunk,
): Promise<{ id?: string; commit?: string; skipped?: string }> {
  for (const id of [chunk.id, ...(chunk.placements ?? []).map(({ scope_id }) => scope_id)]) {
    if (id === undefined || dispatch.run.shared.field.file(id)) continue;
    const run = reader.runOf(id);
    if (run)
      throw new FieldworkError(
        "VALIDATION_ERROR",
        `${id} waits for review in run ${run}. It can be built on once that is accepted.`,
      );
  }
  const { chunks, commit, skipped } = await operate(dispatch, "apply", { declaration: { chunks: [chunk] } });
  return skipped ? { skipped } : { id: chunks[0]?.id, commit: commit.id };
}

/** With no boundary an agent may begin a field, which a reviewer then sees as a finding of its own. */
export async function fieldFor(connection: Connection, reader: Reader, typed: string): Promise<string> {
  const name = typed.normalize().replace(/^fields\/|\/$/g, "");
  const { field } = reader.readable;
  if (RESERVED_FIELDS.includes(name.split("/")[0] ?? ""))
    throw new FieldworkError("BOUNDARY_VIOLATION", `${name} is no field of notes.`, {
      hint: "Use propose for a pattern or a policy.",
    });
  const isKnown = field.file(name) !== undefined && reader.runOf(name) === undefined;
  if (reader.boundary || isKnown || name.includes("/")) {
    // A field is meant by its id. By name, a hidden one would be taken for whatever else is called that.
    if (field.file(name) && reader.readable.access.canRead(name)) return name;
    throw new FieldworkError("BOUNDARY_VIOLATION", `"${name}" is no field that this connection may write.`, {
      hint: "The tool `scope`, given no ids, lists them.",
    });
  }
  const { requireOpen } = await import("@fieldwork/workspace/edits/destination");
  const path = `fields/${requireOpen({ field: reader.state.field, layout: reader.state.layout, read: () => undefined }, name)}/_index.md`;
  await connection.write(name, async (dispatch) => {
    const { shared } = dispatch.run;
    // With a check it is no proposal, so that rejecting one run does not bar the field for ever.
    if (!shared.field.file(name))
      dispatch.wrote(
        shared.write(dispatch.member, new Map([[path, shared.parsed(path, `# ${name}\n`)]]), {
          unbounded: true,
          check: () => undefined,
        }),
      );
    return {};
  });
  return name;
}
