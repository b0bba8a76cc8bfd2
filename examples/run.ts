// Runs the two examples beside this file in a scratch repository, with the backend in FIELDWORK_MODEL.
import type { ShownFinding } from "@fieldwork/review/shown-finding";
import { path } from "zx";
import { PROJECT } from "../scripts/project.ts";
import { inScratch } from "../scripts/thinking/scratch.ts";

/** What a run has made of a field of `notes` notes. */
function counts(notes: number, findings: ShownFinding[]): string {
  const count = (kind: string): number => findings.filter((finding) => finding.kind === kind).length;
  // An answer by binding is a placement of a note that was there. One that a model wrote is a new chunk.
  const written = findings.filter(
    ({ kind, files }) => kind === "answer" && files.some((file) => file.endsWith(".md")),
  ).length;
  return [
    `chunks: ${notes + count("question") + written + count("whole")}`,
    `bindings: ${count("binding")}`,
    `questions: ${count("question")}`,
    `answered by binding: ${count("answer") - written}`,
    `answered by a model: ${written}`,
    `wholes: ${count("whole")}`,
  ].join("\n");
}

await inScratch({}, ({ fieldwork, run }) => {
  const load = (name: string): number =>
    JSON.parse(fieldwork("--json", "import", path.join(PROJECT, "examples", name), "--field", name)).imported;
  const shown = (field: string, ...invocables: string[]): ShownFinding[] => {
    console.log(`\n$ fieldwork run ${invocables.join(" ")} --field ${field}\n$ fieldwork review`);
    const findings = run(field, ...invocables);
    console.log(fieldwork("review").replace(/\nIt would break nothing.*/s, ""));
    return findings;
  };

  load("three-angles");
  shown("three-angles", "sentinel");
  shown("three-angles", "layers", "sentinel");
  console.log(
    `$ fieldwork intersections three-angles --at last\n${fieldwork("intersections", "three-angles", "--at", "last")}`,
  );
  const values = load("values");
  console.log(
    `The ${values} values, counted:\n${counts(values, shown("values", "composer", "questioner", "sentinel"))}`,
  );
});
