import { plural } from "@fieldwork/core";
import { applyDrift } from "@fieldwork/workspace/drift/apply";
import type { DriftOptions } from "@fieldwork/workspace/drift/drift";
import { Outcome, type Person } from "../../operation.ts";
import { lines, paragraphs, renderDriftFinding, renderSummary, repositoryPlace, yellow } from "../../render/index.ts";
import { readingHistory } from "./history-progress.ts";

export async function fixInPlace(person: Person, typed: string[], asked: DriftOptions): Promise<Outcome> {
  const report = await readingHistory(person, (onProgress) => applyDrift(person.cwd, typed, { ...asked, onProgress }));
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
        return yellow(`${repositoryPlace({ file, line })} ${told}.`);
      }),
      unfixed > 0 && yellow(`That leaves ${plural(unfixed, "finding")} without a fix, to mend by hand.`),
    );
  return new Outcome(report, () =>
    paragraphs(...report.findings.map(renderDriftFinding), renderSummary(report), ending()),
  );
}
