import { DRIFT_KINDS, type DriftFinding, type DriftKind, type DriftReport } from "@fieldwork/core";

import { version } from "../../../../package.json";

const RULES: Record<DriftKind, string> = {
  link: "A link, an image or an anchor leads nowhere.",
  path: "A file or a folder that is named has moved or is gone.",
  command: "A script, a target, a subcommand or a flag does not exist.",
  name: "A function, an option, a key or a variable is not in the code.",
  value: "A version, a default, a figure or a term was changed elsewhere, and not here.",
  copy: "Of two passages that were the same, only the other was changed.",
  superseded: "A decision that another supersedes still reads as in force.",
  conflict: "A passage cannot hold together with another, or with the code that it names.",
};

const ruleOf = (kind: DriftKind): object => ({
  id: kind,
  name: `stale-${kind}`,
  shortDescription: { text: `Stale ${kind}` },
  fullDescription: { text: RULES[kind] },
  help: {
    text: "`fieldwork drift --fix` makes the sure fixes on a branch. If the line is right, put `<!-- drift-ignore -->` above it.",
  },
  defaultConfiguration: { level: "warning" },
  properties: { tags: ["documentation"] },
});

/** In a message, braces make a placeholder and brackets a link. */
const plain = (text: string): string => text.replace(/[{}]/g, "$&$&").replace(/[\\[\]]/g, "\\$&");

const artifactAt = (file: string): object => ({
  uri: file.toWellFormed().split("/").map(encodeURIComponent).join("/"),
  uriBaseId: "%SRCROOT%",
});

const regionOf = (line: number, column: number, text: string): object => ({
  startLine: line,
  startColumn: column,
  endLine: line,
  endColumn: column + text.length,
  snippet: { text },
});

function resultOf(finding: DriftFinding, fingerprint: string): object {
  const { kind, file, line, text, quote, why, since, fix } = finding;
  // Evidence with no line may be a file that is gone, to which nothing can link.
  const evidence = finding.evidence.filter((each) => each.line);
  // Code scanning shows a related location only if the message links to it.
  const links = evidence.map((each, at) => `[${plain(each.file)}:${each.line}](${at + 1})`);
  const message = [plain(why), since && `Since ${since.slice(0, 8)}.`, links.length > 0 && `See ${links.join(", ")}.`];
  const artifactLocation = artifactAt(file);
  return {
    ruleId: kind,
    ruleIndex: DRIFT_KINDS.indexOf(kind),
    level: "warning",
    message: { text: message.filter(Boolean).join(" ") },
    locations: [{ physicalLocation: { artifactLocation, region: regionOf(line, finding.column, quote) } }],
    // GitHub's upload-sarif action keeps this fingerprint, though it logs that it would have computed another.
    partialFingerprints: { primaryLocationLineHash: fingerprint },
    relatedLocations: evidence.map((each, at) => ({
      id: at + 1,
      physicalLocation: { artifactLocation: artifactAt(each.file), region: { startLine: each.line } },
      message: each.quote ? { text: plain(each.quote) } : undefined,
    })),
    fixes: fix && [
      {
        description: { text: plain(fix.subject) },
        artifactChanges: [
          {
            artifactLocation,
            replacements: [{ deletedRegion: regionOf(line, 1, text), insertedContent: { text: fix.text } }],
          },
        ],
      },
    ],
  };
}

/** A SARIF 2.1.0 log, with what GitHub's code scanning requires of one. */
export function sarifOf({ findings, unread }: DriftReport): object {
  // Lines of one file that read the same share an id, and would be one alert.
  const seen = new Map<string, number>();
  const results = findings.map((finding) => {
    const count = (seen.get(finding.id) ?? 0) + 1;
    seen.set(finding.id, count);
    return resultOf(finding, `${finding.id}:${count}`);
  });
  const toolExecutionNotifications = unread.map((each) => ({ level: "warning", message: { text: plain(each) } }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "Fieldwork", semanticVersion: version, rules: DRIFT_KINDS.map(ruleOf) } },
        invocations: [{ executionSuccessful: true, toolExecutionNotifications }],
        originalUriBaseIds: { "%SRCROOT%": { description: { text: "The top of the repository." } } },
        columnKind: "utf16CodeUnits",
        results,
      },
    ],
  };
}
