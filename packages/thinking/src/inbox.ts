import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { asFieldworkError, FieldworkError } from "@fieldwork/core/errors";
import { lastSegment } from "@fieldwork/core/record";
import { findIdentity } from "@fieldwork/git/commit";
import { namesIn, replaceFile } from "@fieldwork/git/disk";
import { isHeld, tryLock } from "@fieldwork/git/lock";
import { randomName } from "@fieldwork/git/random-name";
import type { Repository } from "@fieldwork/git/repository";
import * as z from "zod";
import { requireSayable } from "./words.ts";

/**
 * How a person's thought reaches a run in another process: as a file under the git directory, answered by another.
 * The run gives the thought its position, since only it knows the latest.
 */
const remark = z.object({ text: z.string(), type: z.string().optional(), author: z.string().optional() });
const placed = z.object({ id: z.string(), seq: z.number(), type: z.string(), field: z.string(), run: z.string() });
const refused = z.object({ message: z.string(), hint: z.string().optional(), isUsage: z.boolean() });
const reply = z.union([placed, refused]);

export type Remark = z.infer<typeof remark>;
export type Placed = z.infer<typeof placed>;

const POLL_MS = 50;

const folderOf = ({ sharedDir }: Repository): string => join(sharedDir, "thinking");

/** Hands each remark to `place` until the returned function is called, which takes the last of them too. */
export function openInbox(
  repository: Repository,
  { run, field }: { run: string; field: string },
  place: (remark: Remark) => Promise<Placed>,
): () => Promise<void> {
  const folder = folderOf(repository);
  mkdirSync(folder, { recursive: true });
  const lock = tryLock(join(folder, `${run}.owner`));
  replaceFile(join(folder, `${run}.field`), field);

  const answer = async (file: string): Promise<z.infer<typeof reply>> => {
    try {
      return await place(remark.parse(JSON.parse(readFileSync(file, "utf8"))));
    } catch (error) {
      const { code, message, context } = asFieldworkError(error);
      return { message, hint: context.hint, isUsage: code === "NOT_FOUND" };
    }
  };
  const drain = async (): Promise<void> => {
    for (const name of readdirSync(folder).sort()) {
      if (!name.startsWith(`${run}.`) || !name.endsWith(".remark")) continue;
      const file = join(folder, name);
      replaceFile(`${file}.reply`, JSON.stringify(await answer(file)));
      rmSync(file, { force: true });
    }
  };
  let isOpen = true;
  const listening = (async (): Promise<void> => {
    for (; isOpen; await sleep(POLL_MS)) await drain();
    await drain();
  })();
  // A failure is told when the inbox closes, and must not end the process before the run is recorded.
  listening.catch(() => undefined);
  return async (): Promise<void> => {
    isOpen = false;
    await listening.finally(() => {
      forget(folder, run);
      lock?.release();
    });
  };
}

function forget(folder: string, run: string): void {
  for (const ending of ["field", "owner"]) rmSync(join(folder, `${run}.${ending}`), { force: true });
}

function isListening(folder: string, run: string): boolean {
  if (!existsSync(join(folder, `${run}.field`))) return false;
  if (isHeld(join(folder, `${run}.owner`))) return true;
  forget(folder, run);
  return false;
}

function listeners(folder: string): { run: string; field: string }[] {
  return namesIn(folder).flatMap((name) => {
    const run = name.replace(/\.field$/, "");
    return run !== name && isListening(folder, run) ? { run, field: readFileSync(join(folder, name), "utf8") } : [];
  });
}

export const isThinking = (repository: Repository, run: string): boolean => isListening(folderOf(repository), run);

const LATER =
  "Once its run is accepted, add it with: fieldwork add <field> <text> --instance <thinking field> --instance <type>";

/** Adds a person's thought to the `think` that is running, and resolves when it is safe on that run's branch. */
export async function interject(
  repository: Repository,
  text: string,
  { type, to }: { type?: string; to?: string },
): Promise<Placed> {
  const said = {
    text: await requireSayable(repository, text, "thought"),
    type,
    author: (await findIdentity(repository))?.name,
  };
  const folder = folderOf(repository);
  const running = listeners(folder);
  const [target, ...others] = running.filter(
    ({ run, field }) => to === undefined || [run, field, lastSegment(field)].includes(to),
  );
  const choice = `Choose one with --to: ${running.map(({ run, field }) => `${run} (${field})`).join(", ")}.`;
  if (!target)
    throw new FieldworkError("NOT_FOUND", `No \`fieldwork think\` is running${to ? ` on ${to}` : ""}.`, {
      hint: running.length > 0 ? choice : LATER,
    });
  if (others.length > 0) throw new FieldworkError("USAGE", "Several runs are thinking.", { hint: choice });

  const file = join(folder, `${target.run}.${Date.now()}-${randomName(6)}.remark`);
  replaceFile(file, JSON.stringify(said));
  try {
    while (!existsSync(`${file}.reply`) && isListening(folder, target.run)) await sleep(POLL_MS);
    if (!existsSync(`${file}.reply`))
      throw new FieldworkError("CONFLICT", `Run ${target.run} ended before it took the thought.`, { hint: LATER });
    const answer = reply.parse(JSON.parse(readFileSync(`${file}.reply`, "utf8")));
    if ("id" in answer) return answer;
    throw new FieldworkError(answer.isUsage ? "USAGE" : "VALIDATION_ERROR", answer.message, { hint: answer.hint });
  } finally {
    for (const each of [file, `${file}.reply`]) rmSync(each, { force: true });
  }
}
