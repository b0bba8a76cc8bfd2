import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { asFieldworkError, digest, errorIn, isEngineRecord, MARKDOWN_EXTENSION, type Problem } from "@fieldwork/core";
import { isRegular, type Repository, readObjects, type TreeChange, treeChanges } from "@fieldwork/git";
import { readWorkingFile } from "@fieldwork/git/checkout/files";
import { isHidden, Layout } from "@fieldwork/store/layout";
import type { Evidence } from "@fieldwork/tripwires/evidence";
import type { Phase, Wire } from "@fieldwork/tripwires/wire";
import { recall } from "../trips/local-notes.ts";

const USER_WIRES = "fields/wires";

export interface UserWire extends Wire {
  file: string;
  /** Its definition and its code. */
  identity: string;
  /** This clone has calibrated exactly that, which is also its consent to run it unasked. */
  approved: boolean;
}

export const hasUserWires = ({ root }: Repository): boolean => existsSync(join(root, USER_WIRES));

/** The wires in the person's checkout, and what is wrong with those that cannot be read. Nothing is run. */
export async function readUserWires(repository: Repository): Promise<{ wires: UserWire[]; problems: Problem[] }> {
  const [wires, problems]: [UserWire[], Problem[]] = [[], []];
  if (!hasUserWires(repository)) return { wires, problems };
  const [{ defineWire }, { consentedCode }] = await Promise.all([
    import("./wire-program.ts"),
    import("@fieldwork/runtime/invocables/consent"),
  ]);
  for (const name of readdirSync(join(repository.root, USER_WIRES)).sort()) {
    if (!MARKDOWN_EXTENSION.test(name) || isHidden(name) || /^(?:_index|readme)\./i.test(name)) continue;
    const file = `${USER_WIRES}/${name}`;
    try {
      const { definition, wire } = defineWire(
        repository,
        name.replace(MARKDOWN_EXTENSION, ""),
        readWorkingFile(repository, file) ?? "",
      );
      const identity = digest(
        [definition, await consentedCode(repository, { layout: new Layout({}) }, definition)],
        32,
      );
      wires.push({ ...wire, file, identity, approved: recall(repository, "armed", wire.name) === identity });
    } catch (error) {
      const { message, context } = asFieldworkError(error);
      const { line = 1, column = 1, hint } = context;
      problems.push({ ...errorIn("invalid-wire", file, message, hint), line, column });
    }
  }
  return { wires, problems };
}

/** The user's wires that may run unasked in this phase, and a sentence on each that may not. */
export async function armedWires(repository: Repository, phase: Phase): Promise<{ wires: Wire[]; notices: string[] }> {
  const { wires, problems } = await readUserWires(repository);
  const due = wires.filter(({ phases }) => phases.includes(phase));
  const unarmed = due.filter(({ approved }) => !approved);
  return {
    wires: due.filter(({ approved }) => approved),
    notices: [
      ...unarmed.map(
        ({ name }) =>
          `The wire ${name} did not run, since it or the code beside it is new or changed. Read that, then arm it with \`fieldwork wires calibrate\`.`,
      ),
      ...problems.map(({ file, message }) => `The wire in ${file} did not run: ${message}`),
    ],
  };
}

/** What a user's wire is shown of these changes. `contents` gives the versions that git does not have. */
export async function filesOf(
  repository: Repository,
  all: readonly TreeChange[],
  contents?: ReadonlyMap<string, Buffer | undefined>,
): Promise<Evidence> {
  // A wire's own definition holds the very things that it trips on.
  const changes = all.filter(({ path }) => !isEngineRecord(path) && !path.startsWith(`${USER_WIRES}/`));
  const ids = changes.flatMap(({ before, after }) =>
    [before, after].flatMap((blob) => (isRegular(blob) ? blob.id : [])),
  );
  const blobs = new Map((await readObjects(repository, ids)).map((bytes, at) => [ids[at], bytes]));
  const text = (bytes: Buffer | undefined): string | null =>
    bytes ? new TextDecoder().decode(bytes).replaceAll("\r\n", "\n") : null;
  return {
    files: changes.map(({ path, before, after }) => ({
      path,
      before: text(blobs.get(before?.id)),
      after: text(contents?.get(path) ?? blobs.get(after?.id)),
    })),
  };
}

export async function filesBetween(repository: Repository, from: string | undefined, to: string): Promise<Evidence> {
  return filesOf(repository, await treeChanges(repository, from, to));
}

/** A report is shared, and a change that was stopped may not be. The snapshot has the texts. */
export const withoutTexts = ({ files = [] }: Evidence): Evidence => ({
  files: files.map(({ path }) => ({ path, before: null, after: null })),
});
