import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { isEngineRecord } from "@fieldwork/core/builtins";
import { FieldworkError } from "@fieldwork/core/errors";
import { isEntrenched } from "@fieldwork/governance/policy/approval";
import { termsOf, violation } from "@fieldwork/governance/policy/terms";
import type { Layout } from "@fieldwork/store/layout";
import { scopeAround } from "../files/attachments.ts";
import { isRulePath } from "../policy/gate.ts";
import { pathRule } from "../policy/paths.ts";
import { readRulebook } from "../policy/rulebook.ts";
import { scopeRule } from "../policy/scopes.ts";
import type { Workspace } from "../workspace.ts";
import { steeredBy } from "./steering.ts";

const MOST_LINKS = 40;

/** Where a write would land, through any symlinks. The file need not exist. */
function landing(path: string, links = 0): string {
  const stat = lstatSync(path, { throwIfNoEntry: false });
  if (!stat) return dirname(path) === path ? path : join(landing(dirname(path), links), basename(path));
  return stat.isSymbolicLink() && links < MOST_LINKS
    ? landing(resolve(realpathSync(dirname(path)), readlinkSync(path)), links + 1)
    : realpathSync(path);
}

/** Other tools' files may lie beside the policies. Case is ignored, as it is on many disks. */
function isGoverning(path: string, layout: Layout): boolean {
  const lower = path.replace(/^(?:policies|fields\/agents)\//i, (folder) => folder.toLowerCase());
  return isEntrenched(lower) || (isRulePath(lower) && layout.slotOf(lower) !== undefined);
}

/** Refuses if the policies keep this agent from one of these files. What lies outside the repository is not theirs to govern. */
async function requireWritable(workspace: Workspace, agent: string, files: readonly string[]): Promise<void> {
  const { repository, store } = workspace;
  const from = (folder: string, file: string): string => relative(folder, file).replaceAll(sep, "/");
  const inside = files.filter((file) => !`${from(repository.top, file)}/`.startsWith("../"));
  if (inside.length === 0) return;
  const [{ field, layout }, book] = await Promise.all([store.working(), readRulebook(workspace)]);
  const terms = termsOf(book, { agent });
  const [againstPath, againstScope] = [pathRule(repository, terms), scopeRule(field, terms, "write")];
  for (const file of inside) {
    const path = from(repository.root, file);
    if (isEngineRecord(path))
      throw new FieldworkError("POLICY_VIOLATION", `${path} may not be changed: only Fieldwork writes such records.`);
    // An edit in the checkout would bind at once, with nobody's approval.
    if (isGoverning(path, layout))
      throw new FieldworkError(
        "POLICY_VIOLATION",
        `${path} may not be changed: an agent only proposes policies, with the propose tool.`,
      );
    const scope =
      field.records.get(path)?.chunk?.id ??
      (path.startsWith("fields/") || layout.slotOf(path) ? scopeAround(path, layout, field) : undefined);
    const binding =
      againstPath(path) ?? (scope === undefined ? undefined : againstScope?.(field.lineage(scope), false));
    if (binding) throw violation(binding, `${path} may not be changed`);
  }
}

/** Refuses a connected agent's write, or says why it is a person's to allow, or else has nothing against it. */
export async function vetWrites(
  workspace: Workspace,
  agent: string,
  named: readonly string[],
): Promise<string | undefined> {
  const files = [...new Set(named.flatMap((file) => [file, landing(file)]))];
  await requireWritable(workspace, agent, files);
  for (const file of files) {
    const what = steeredBy(workspace.repository, file);
    if (what) return `${file} ${what}.`;
  }
  return undefined;
}
