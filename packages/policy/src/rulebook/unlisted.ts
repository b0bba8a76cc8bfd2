import { readdirSync } from "node:fs";
import { join } from "node:path";
import { type Entry, errorIn, type Records } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { readWorkingFile } from "@fieldwork/git/checkout/files";
import { holdsRule } from "@fieldwork/governance/policy/rules";
import { isHidden, type Layout } from "@fieldwork/store/layout";
import type { RuleFileProblem } from "./files.ts";

/** Names under which a policy is saved by mistake, such as `rule.yaml`. Editors' backups do not match. */
const MISNAMED = /(?:^|\/)[^./]+(?:\.md)?(?:\.(?:ya?ml|toml|json|txt))?$/i;

function filesIn(root: string, folder: string): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true })
    .filter((each) => (folder === "" ? each.name === "policies" : !isHidden(each.name)))
    .flatMap((each) =>
      each.isDirectory() ? filesIn(root, `${folder}${each.name}/`) : each.isFile() ? folder + each.name : [],
    );
}

/** What lies in `policies/` and is in no state of the field: policies that git ignores, and rules in other kinds of file. */
export async function unlistedPolicies(
  repository: Repository,
  layout: Layout,
  records: Records,
): Promise<{ entries: Entry[]; faults: RuleFileProblem[] }> {
  const files = filesIn(repository.root, "").filter((path) => !records.get(path) && !records.get(path.normalize()));
  const read = (path: string): Uint8Array | string => readWorkingFile(repository, path) ?? "";
  const ignored = files.filter((path) => layout.slotOf(path));
  const parser = ignored.length > 0 ? await import("@fieldwork/store/format/parse") : undefined;
  const holdsPaths = (text: string): boolean => /^\W{0,9}paths\b/m.test(text) && holdsRule(text);
  return {
    entries: ignored.flatMap((path) => parser?.parseFile(layout, path, read(path)) ?? []),
    faults: files
      .filter((path) => !layout.slotOf(path) && !path.endsWith("README.md") && MISNAMED.test(path))
      .filter((path) => holdsPaths(Buffer.from(read(path)).toString()))
      .map((path) =>
        errorIn(
          "invalid-policy",
          path,
          `${path} holds a rule, but only a markdown file is a policy.`,
          "End its name in .md, and put the rule between two lines of `---`.",
        ),
      ),
  };
}
