import { mayRead } from "@fieldwork/agents/file-rules";
import { RESULT_CHARS, within } from "@fieldwork/agents/mcp/results";
import { type DriftFinding, isDocument } from "@fieldwork/core";
import * as z from "zod";
import { operation } from "../operation.ts";
import type { ConnectedAgent } from "./agent.ts";

/** Room for the keys around the findings. */
const FRAME_CHARS = 500;

export default operation({
  description:
    "Find lines of the repository's docs that no longer hold, surest first. `fix.text` is the whole line as it should read. Changes nothing.",
  input: {
    paths: z.array(z.string()).optional().describe("Only these documents or folders, from the repository's top"),
    meaning: z
      .boolean()
      .optional()
      .describe("Also find passages that conflict. You read them, and reply with `answer`"),
    offset: z.int().min(0).optional(),
  },
  async run({ paths = [], meaning, offset = 0 }, { reader }: ConnectedAgent) {
    const { workspace } = reader.held;
    const { repository } = workspace;
    const { findDrift, pathsFromTop } = await import("@fieldwork/workspace/drift/drift");
    // The paths are applied afterwards, since an error about one would tell whether a hidden file exists.
    const asked = pathsFromTop(repository, repository.top, paths);
    const isAsked = (file: string): boolean =>
      asked.length === 0 || asked.some((path) => path === "." || `${file}/`.startsWith(`${path}/`));
    const isShown = (file: string): boolean => mayRead(reader, repository.fromGit(file));
    // A finding's reason and fix reveal its evidence.
    const isReadable = (finding: DriftFinding): boolean =>
      [finding, ...finding.evidence].every(({ file }) => isShown(file));
    const report = await findDrift(repository, {
      meaning: meaning
        ? (await import("@fieldwork/workspace/drift/meaning")).meaningReader(
            workspace,
            { model: "agent" },
            (file) => isShown(file) && (isAsked(file) || !isDocument(file)),
          )
        : undefined,
    });
    const all = report.findings.filter((finding) => isAsked(finding.file) && isReadable(finding));
    const findings = within(all.slice(offset), shown, RESULT_CHARS - FRAME_CHARS);
    const next = offset + findings.length;
    return {
      findings,
      left_out: next < all.length ? `${all.length - next} more were left out. Go on with offset ${next}.` : undefined,
      incomplete:
        report.unread.length > 0 ? "Not all could be read. `fieldwork drift` tells the user what." : undefined,
    };
  },
});

function shown({ id, kind, file, line, quote, why, since, evidence, fix }: DriftFinding): object {
  const place = { id, kind, file, line };
  const whole = { ...place, quote, why, since, evidence, fix: fix && { text: fix.text } };
  // One that fits in no result would hold up all those after it.
  return JSON.stringify(whole).length < RESULT_CHARS / 2
    ? whole
    : { ...place, left_out: "The line is too long to quote." };
}
