import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { asFieldworkError, FieldworkError, lastSegment } from "@fieldwork/core";
import { isHeld, namesIn, type Repository, randomName, replaceFile, tryLock } from "@fieldwork/git";
import { findIdentity } from "@fieldwork/git/checkout/commit";
import * as z from "zod";
import { parsePersonText } from "./person-text.ts";

/**
 * A person's thought reaches a `think` in another process as a file under the git directory, and is answered by a reply
 * file. The run assigns the thought's position, since only it knows the latest one.
 */
const interjection = z.object({ text: z.string(), type: z.string().optional(), author: z.string().optional() });
const placed = z.object({ id: z.string(), seq: z.number(), type: z.string(), field: z.string(), run: z.string() });
const refused = z.object({ message: z.string(), hint: z.string().optional(), isUsage: z.boolean() });
const reply = z.union([placed, refused]);

export type Interjection = z.infer<typeof interjection>;
export type PlacedThought = z.infer<typeof placed>;

const POLL_MS = 50;

const folderOf = ({ sharedDir }: Repository): string => join(sharedDir, "thinking");

/** Passes each interjection to `place`. The returned function drains the inbox once more and closes it. */
export function openInbox(
  repository: Repository,
  { run, field }: { run: string; field: string },
  place: (remark: Interjection) => Promise<PlacedThought>,
): () => Promise<void> {
  const folder = folderOf(repository);
  mkdirSync(folder, { recursive: true });
  const lock = tryLock(join(folder, `${run}.owner`));
  replaceFile(join(folder, `${run}.field`), field);

  const answer = async (file: string): Promise<z.infer<typeof reply>> => {
    try {
      return await place(interjection.parse(JSON.parse(readFileSync(file, "utf8"))));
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
  // Closing the inbox reports the failure. An unhandled rejection would end the process before the run is recorded.
  listening.catch(() => undefined);
  return async (): Promise<void> => {
    isOpen = false;
    await listening.finally(() => {
      removeInbox(folder, run);
      lock?.release();
    });
  };
}

function removeInbox(folder: string, run: string): void {
  for (const ending of ["field", "owner"]) rmSync(join(folder, `${run}.${ending}`), { force: true });
}

function isListening(folder: string, run: string): boolean {
  if (!existsSync(join(folder, `${run}.field`))) return false;
  if (isHeld(join(folder, `${run}.owner`))) return true;
  removeInbox(folder, run);
  return false;
}

function listeners(folder: string): { run: string; field: string }[] {
  return namesIn(folder).flatMap((name) => {
    const run = name.replace(/\.field$/, "");
    return run !== name && isListening(folder, run) ? { run, field: readFileSync(join(folder, name), "utf8") } : [];
  });
}

export const isThinking = (repository: Repository, run: string): boolean => isListening(folderOf(repository), run);

const ADD_LATER_HINT =
  "Use this while `fieldwork think` runs in another terminal. `fieldwork interject --help` says how to add a thought afterwards.";

/** Sends a person's thought to the running `think`, and resolves once it is committed on that run's branch. */
export async function interject(
  repository: Repository,
  text: string,
  { type, to }: { type?: string; to?: string },
): Promise<PlacedThought> {
  const said = {
    text: await parsePersonText(repository, text, "thought"),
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
      hint: running.length > 0 ? choice : ADD_LATER_HINT,
    });
  if (others.length > 0) throw new FieldworkError("USAGE", "Several runs are thinking.", { hint: choice });

  const file = join(folder, `${target.run}.${Date.now()}-${randomName(6)}.remark`);
  replaceFile(file, JSON.stringify(said));
  try {
    while (!existsSync(`${file}.reply`) && isListening(folder, target.run)) await sleep(POLL_MS);
    if (!existsSync(`${file}.reply`))
      throw new FieldworkError("CONFLICT", `Run ${target.run} ended before it took the thought.`, {
        hint: ADD_LATER_HINT,
      });
    const answer = reply.parse(JSON.parse(readFileSync(`${file}.reply`, "utf8")));
    if ("id" in answer) return answer;
    throw new FieldworkError(answer.isUsage ? "USAGE" : "VALIDATION_ERROR", answer.message, { hint: answer.hint });
  } finally {
    for (const each of [file, `${file}.reply`]) rmSync(each, { force: true });
  }
}
