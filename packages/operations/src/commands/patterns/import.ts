import { FieldworkError, plural } from "@fieldwork/core";
import { importPatterns, NO_PATTERN } from "@fieldwork/patterns/import";
import { inCheckout } from "@fieldwork/workspace/workspace";
import { installedFile } from "../../installation.ts";
import { argument, flag, operation, option } from "../../operation.ts";
import { lines, listed, renderSaved, wrapped, yellow } from "../../render/index.ts";
import { listedSkipped } from "../../render/skipped.ts";
import { commit } from "../options.ts";

const NAMED = 20;

export default operation({
  example: "pattern import ~/.claude/skills",
  details:
    "Also looks in hidden folders such as .claude and .cursor, and runs nothing that it finds. It leaves out hidden files, symlinks, files over 4 MB or in Git LFS, and whatever git ignores. A Cursor rule marked alwaysApply becomes an ordinary pattern, which applies only when it matches.",
  input: {
    source: argument("[source]"),
    starter: flag("--starter", "bring the starting patterns that come with Fieldwork"),
    agent: option("--agent <agent>", "make them this agent's own"),
    overwrite: flag("--overwrite", "replace patterns of the same name"),
    force: flag("--force", "take the source even if git ignores it as a whole"),
    commit,
  },
  async run({ source, ...options }, { cwd }) {
    if ((source !== undefined) === Boolean(options.starter))
      throw new FieldworkError("USAGE", "Give either a source or --starter.", {
        hint: "fieldwork pattern import .claude/skills",
      });
    // The starters may lie in a folder that git ignores, such as node_modules.
    const force = options.force || options.starter;
    return inCheckout(cwd, (workspace) =>
      importPatterns(workspace, source ?? installedFile("patterns"), { ...options, force }),
    );
  },
  text(result) {
    const { imported, patterns, unchanged, resources, skipped, adjusted, duplicates } = result;
    const what = `${plural(imported, "pattern")}${resources > 0 ? ` with ${plural(resources, "resource")}` : ""}`;
    return lines(
      imported > 0 ? renderSaved(`Imported ${what}`, result) : "Nothing was imported.",
      imported > 0 &&
        wrapped("  ", patterns.slice(0, NAMED).join(", ") + (imported > NAMED ? ` and ${imported - NAMED} more` : "")),
      unchanged > 0 && `${plural(unchanged, "pattern")} had not changed.`,
      listedSkipped(skipped, ({ reason }) => reason === NO_PATTERN || reason === "hidden", "part of a skill"),
      listed(adjusted, "adjusted"),
      ...duplicates.slice(0, NAMED).map((pair) => yellow(`${pair.patterns.join(" and ")} say nearly the same.`)),
      imported > 0 && 'Next: fieldwork match "<what you want done>"',
    );
  },
});
