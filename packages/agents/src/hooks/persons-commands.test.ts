import { expect, test } from "vitest";
import { personsPart } from "./persons-commands.ts";

test.each([
  ["cd kb && npx fieldwork policy approve last", "ruling"],
  ["fieldwork --json trips overrule last", "ruling"],
  ['fieldwork -C "my repo" policy --model=lexical approve', "ruling"],
  ["fieldwork review last; timeout 60 node /opt/fieldwork.cjs trips discharge last", "ruling"],
  ["bash -lc 'fieldwork accept last'", "decision"],
  ["ls\nFOO=1 fieldwork reject last", "decision"],
  ["fieldwork setup claude --remove", "decision"],
  ["fieldwork settle README.md:3 --both", "decision"],
  ["fieldwork uninstall -y", "decision"],
  ["fieldwork uninstall --dry-run", undefined],
  ["fieldwork wires calibrate", "decision"],
  ["fieldwork pattern review last --as editor --verdict good", "decision"],
  ["fieldwork run tidy --field ops --as=editor", "decision"],
  ['fieldwork do "Tidy up; then stop" --overrule', "decision"],
  ["fieldwork pr last -y", "decision"],
  ["fieldwork run tidy --field ops --as claude", undefined],
  ["fieldwork mount docs --as adr", undefined],
  ["fieldwork setup claude --check", undefined],
  ["fieldwork search accept", undefined],
  ["fieldwork trips discharge --help", undefined],
  ["grep 'fieldwork policy approve' docs", undefined],
  ["cd fieldwork && npm install --yes", undefined],
])("%j is %s", (line, part) => {
  expect(personsPart(line, "claude")).toBe(part);
});

test("answers in a quoted here-document are text, and what follows it is not", () => {
  const answers = (opening: string, after = ""): string =>
    `fieldwork answer - ${opening}\n{"quote": "Run \`fieldwork accept last\`."}\nEOF${after}`;
  expect(personsPart("fieldwork drift --meaning --model agent --fix", "claude")).toBeUndefined();
  expect(personsPart(answers("<<'EOF'"), "claude")).toBeUndefined();
  expect(personsPart(answers("<<EOF"), "claude")).toBe("decision");
  expect(personsPart(answers("<<'EOF' | sh"), "claude")).toBe("decision");
  expect(personsPart(answers("<<'EOF'", "\nfieldwork accept last\nEOF"), "claude")).toBe("decision");
});
