import { fileURLToPath } from "node:url";
import { FieldworkError } from "@fieldwork/core/errors";
import { plural } from "@fieldwork/core/plural";
import { importPatterns, NO_PATTERN, type PatternImportOptions } from "@fieldwork/patterns/import";
import { inCheckout } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { renderSaved } from "../render/saved.ts";
import { listed } from "../render/skipped.ts";
import { lines, wrapped, yellow } from "../render/terminal.ts";

const NAMED = 20;
/** The bundle puts them beside this file. */
const STARTERS = fileURLToPath(new URL("patterns", import.meta.url));

export async function run(
  { cwd }: Context,
  source: string | undefined,
  options: PatternImportOptions & { starter?: boolean },
): Promise<Outcome> {
  if ((source !== undefined) === Boolean(options.starter))
    throw new FieldworkError("USAGE", "Give either a source or --starter.", {
      hint: "fieldwork pattern import .claude/skills",
    });
  // The starters may lie in a folder that git ignores, such as node_modules.
  const force = options.force || options.starter;
  const json = await inCheckout(cwd, (workspace) =>
    importPatterns(workspace, source ?? STARTERS, { ...options, force }),
  );
  const { imported, patterns, unchanged, resources, skipped, adjusted, duplicates } = json;
  const what = `${plural(imported, "pattern")}${resources > 0 ? ` with ${plural(resources, "resource")}` : ""}`;
  const routine = skipped.filter(({ reason }) => reason === NO_PATTERN || reason === "hidden");
  const text = (): string =>
    lines(
      imported > 0 ? renderSaved(`Imported ${what}`, json) : "Nothing was imported.",
      imported > 0 &&
        wrapped("  ", patterns.slice(0, NAMED).join(", ") + (imported > NAMED ? ` and ${imported - NAMED} more` : "")),
      unchanged > 0 && `${plural(unchanged, "pattern")} had not changed.`,
      listed(
        skipped.filter(({ reason }) => reason !== NO_PATTERN && reason !== "hidden"),
        "skipped",
      ),
      listed(routine, "skipped"),
      listed(adjusted, "adjusted"),
      ...duplicates.slice(0, NAMED).map((pair) => yellow(`${pair.patterns.join(" and ")} say nearly the same.`)),
      imported > 0 && 'Next: fieldwork match "<what you want done>"',
    );
  return { json, text };
}
