import { plural } from "@fieldwork/core/plural";
import { applyDrift } from "@fieldwork/operations/drift-apply";
import type { Context, Outcome } from "../outcome.ts";
import { renderFinding, renderSummary, showingProgress } from "../render/drift.ts";
import { lines, paragraphs, yellow } from "../render/terminal.ts";
import type { DriftFlags } from "./drift.ts";

export async function run({ cwd }: Context, typed: string[], { staged, range }: DriftFlags): Promise<Outcome> {
  const report = await showingProgress((onProgress) => applyDrift(cwd, typed, { staged, range, onProgress }));
  const { applied } = report;
  const whole = applied.filter((each) => each.onDisk && each.staged).length;
  const unfixed = report.findings.filter(({ fix }) => !fix).length;
  const ending = (): string =>
    lines(
      whole > 0 && `Mended and staged ${plural(whole, "line")}. Nothing was committed.`,
      ...applied.map(({ file, line, onDisk, staged }) => {
        if (onDisk && staged) return "";
        const told = onDisk
          ? "was mended on disk only: the line is not staged as it stands"
          : `was ${staged ? "mended in git's index only" : "not mended"}: the line has changed on disk`;
        return yellow(`${file}:${line} ${told}.`);
      }),
      unfixed > 0 && yellow(`That leaves ${plural(unfixed, "finding")} without a fix, to mend by hand.`),
    );
  return {
    json: report,
    text: () => paragraphs(...report.findings.map(renderFinding), renderSummary(report), ending()),
  };
}
