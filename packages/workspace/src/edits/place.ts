import {
  type Field,
  FieldworkError,
  isEngineRecord,
  oneLine,
  type PlacementDetail,
  quotesStand,
  refusal,
  Transition,
} from "@fieldwork/core";
import { planDeclaration } from "@fieldwork/store/plan/declare";
import { describe } from "../describe.ts";
import { lookUp } from "../lookup.ts";
import type { Workspace } from "../workspace.ts";
import { type EditOptions, type Saved, saveDraft, workingSource } from "./save.ts";

export interface PlaceOptions extends EditOptions, Partial<Omit<PlacementDetail, "score">> {
  remove?: boolean;
}

/** Places a chunk on a scope, or takes it off. It is an `instance` unless it has a kind or is told otherwise. */
export async function place(
  workspace: Workspace,
  chunk: string,
  scope: string,
  options: PlaceOptions,
): Promise<Saved & { id: string; summary: string; quotes?: string[] }> {
  const source = await workingSource(workspace);
  const [id, scope_id] = [lookUp(workspace, source, chunk), lookUp(workspace, source, scope)];
  if (id === scope_id) throw new FieldworkError("VALIDATION_ERROR", `${id} cannot be linked to itself.`);
  const broken = [id, scope_id].find((end) => !source.field.isWhole(end));
  if (broken) throw refusal(`${broken} cannot be read`, source.field.file(broken)?.problems ?? []);
  const { kind, why, seq, remove: removed } = options;
  const types = options.type ? [options.type] : kind ? (["relates"] as const) : (["instance", "relates"] as const);
  const existing = source.field.placementsOf(id).filter((placement) => placement.scope_id === scope_id);
  const type = (removed && types.find((each) => existing.some((placement) => placement.type === each))) || types[0];
  if (type === "instance" && [id, scope_id].some((end) => isEngineRecord(source.field.file(end)?.path ?? ""))) {
    throw new FieldworkError("BOUNDARY_VIOLATION", "Only the engine writes run records.");
  }
  const textsIn = (field: Field): string[] => [id, scope_id].map((end) => field.body(end).text ?? "");
  const isQuoted = existing.some((each) => each.kind === kind && each.quotes);
  // A tension closes when one of its passages changes, so it needs them.
  const quotes =
    options.quotes ??
    (kind === "tension" && !removed && !isQuoted
      ? (await import("./opposed-sentences.ts")).opposedSentences(textsIn(source.field), why)
      : undefined);
  if (quotes && !quotesStand(quotes, textsIn(source.field)))
    throw new FieldworkError("USAGE", `Give --quote twice: with words of ${id}, and then with words of ${scope_id}.`, {
      hint: "Each must stand in its note as you typed it.",
    });
  const placements = [{ scope_id, type, kind, why, seq, quotes, removed }];
  const { draft } = planDeclaration(source, [{ id, placements }]);
  if (removed && draft.files.size === 0) {
    throw new FieldworkError("NOT_FOUND", `${id} is not in ${scope_id}, and does not link to it.`, {
      hint: `\`fieldwork show ${id}\` lists its links.`,
    });
  }
  const { summary } = describe(new Transition(source.field, draft.entries).difference);
  // A placement's own file holds nothing but what is being removed.
  const discarded = [...draft.files.keys()].filter((path) => draft.files.get(path) === null);
  const message = why ? `${summary}\n\nWhy: ${oneLine(why, 500)}` : summary;
  const { store } = workspace;
  const quotesDraft = quotes && !quotesStand(quotes, textsIn((await store.at(store.status.head, store.layout)).field));
  const pending = quotesDraft ? "It quotes words" : undefined;
  return { id, summary, quotes, ...(await saveDraft(workspace, draft, message, { ...options, discarded, pending })) };
}
