import { join } from "node:path";
import { digest, jsonIn } from "@fieldwork/core";
import { type Repository, replaceFile, textIn } from "@fieldwork/git";
import type { Target } from "@fieldwork/ledger/find-runs";
import * as z from "zod/mini";
import type { Proposal } from "./findings/finding.ts";

/** What `review` last showed of a run or a dispatch in this clone, and whether that was still at work. */
const schema = z.object({ tip: z.string(), content: z.string(), live: z.optional(z.boolean()) });

const fileOf = ({ sharedDir }: Repository, id: string): string =>
  join(sharedDir, "wires", "reviewed", `${encodeURIComponent(id)}.json`);

/** A digest of what a run proposes, byte for byte, whichever commits carry it. */
export const contentShown = ({ own }: Proposal): string =>
  digest(own.map(({ commit }) => JSON.stringify(commit.changes.map(({ path, after }) => [path, after]))).sort(), 32);

/** Notes what a reviewer is being shown, for `accept` to compare. */
export function noteReview(repository: Repository, { id, tip, record }: Target, proposal: Proposal): void {
  const note = { tip, content: contentShown(proposal), live: record.status === "running" };
  replaceFile(fileOf(repository, id), JSON.stringify(note));
}

export const lastReview = (repository: Repository, id: string): z.infer<typeof schema> | undefined =>
  z.safeParse(schema, jsonIn(textIn(fileOf(repository, id)))).data;

const numberedFile = ({ localDir }: Repository): string => join(localDir, "last-review");

/** Notes whose numbers a person has just been shown in a terminal. */
export const noteNumbered = (repository: Repository, id: string): void => replaceFile(numberedFile(repository), id);
export const lastNumbered = (repository: Repository): string | undefined =>
  textIn(numberedFile(repository)) || undefined;
