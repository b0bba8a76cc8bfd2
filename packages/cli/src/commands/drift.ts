import { type DriftOptions, findDriftFrom } from "@fieldwork/workspace/drift/drift";
import { type Context, type Outcome, printJson } from "../outcome.ts";
import { renderDrift, showingProgress } from "../render/drift.ts";

export type DriftFlags = Pick<DriftOptions, "staged" | "range"> & { format?: "text" | "sarif" | "github" };

export async function run(
  context: Context,
  typed: string[],
  flags: DriftFlags & { fix?: boolean; apply?: boolean },
): Promise<Outcome> {
  if (flags.fix) return (await import("./drift-fix.ts")).run(context, typed, flags);
  if (flags.apply) return (await import("./drift-apply.ts")).run(context, typed, flags);
  const [{ cwd }, { staged, range, format }] = [context, flags];
  const json = await showingProgress((onProgress) => findDriftFrom(cwd, typed, { staged, range, onProgress }));
  const render = format === "github" ? (await import("../render/drift-github.ts")).renderForGitHub : renderDrift;
  if (format === "sarif") printJson((await import("../render/drift-sarif.ts")).sarifOf(json));
  return { json, text: () => render(json, staged), failed: json.findings.length > 0, printed: format === "sarif" };
}
