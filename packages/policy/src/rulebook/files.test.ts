import { isPathAmong } from "@fieldwork/governance/policy/rules";
import { parseFile } from "@fieldwork/store/format/parse";
import { Layout } from "@fieldwork/store/layout";
import { expect, it } from "vitest";
import { policyFrom } from "./files.ts";
import { FOUNDING } from "./starter.ts";

const read = (text: string) => policyFrom(parseFile(new Layout({}), "policies/p.md", text));
const denies = (text: string, path: string) => isPathAmong(read(text).policy.rules.paths.deny, path);
const RULE = "paths:\n  deny: [ops/keys]";
const front = (keys: string) => `---\n${keys}\n---\nKeys are left alone.\n`;

it.each([
  ...["[“ops/keys”]", "‘ops/keys’", "“a”, “ops/keys”", "a; ops/keys", "|\n    a\n    ops/keys", "\n    - a, ops/keys"]
    .concat(["[ops\\keys]", "[.\\ops\\keys\\]", "[./ops/keys/]", "[/ops/keys]", "[\u200Bops/keys]", "[OPS/Keys]"])
    .map((list) => front(`paths:\n  deny: ${list}`)),
  ...["<!-- a\nb -->\n", "\uFEFF\n\n", "# Keys\n\n", "\n".repeat(300)].map((lead) => lead + front(RULE)),
  `<!-- a -->\n${front(RULE)}`.replaceAll("\n", "\r\n"),
  '+++\n[paths]\ndeny = ["ops/keys"]\n+++\nKeys are left alone.\n',
  '{\n  "paths": {\n    "deny": ["ops/keys"]\n  }\n}\nKeys are left alone.\n',
  ';;;\n"paths": {"deny": ["ops/keys"]}\n;;;\nKeys are left alone.\n',
  front('{"paths": {"deny": ["ops/keys"]}}'),
  front(RULE).replace("---", "---yaml"),
])("enforces %j", (text) => {
  expect([denies(text, "ops/keys/a"), denies(text, "ops/b")]).toEqual([true, false]);
  expect(read(text).policy.statement).toBe("Keys are left alone.");
});

it.each([
  [front("paths:\ndeny: [a]"), "`deny` is no rule"],
  [front("policy:\n  paths: {deny: [a]}"), "`policy` is no rule"],
  [front("paths.deny: [a]"), "is no rule"],
  [front("paths:\n  deny: a b"), "one name or several"],
  [front("paths:\n  deny:\n    -a"), "one name or several"],
  [front('paths: ["!a"]'), "Use `deny`"],
  [front("paths: {deny: [~/.ssh]}"), "outside the repository"],
  [`<!-- a -->\n${front("paths: [a")}`, "Invalid YAML"],
  ["+++\n[paths]\ndeny = [a]\n+++\nNo.\n", "Invalid TOML"],
  ['{"paths": {"deny": ["a",]}}\nNo.\n', "stands in the text"],
  [`${RULE}\n---\nNo.\n`, "stands in the text"],
  [`—\n${RULE}\n—\nNo.\n`, "stands in the text"],
  [`\`\`\`yaml\n${RULE}\n\`\`\`\nNo.\n`, "stands in the text"],
  [`No.\n\n\`\`\`yaml\n${RULE}\n\`\`\`\n`, "stands in the text"],
  [`No.\n\n${front(RULE)}`, "stands in the text"],
  [front("owner: me") + front(RULE), "stands in the text"],
])("refuses %j", (text, said) => expect(read(text).problem?.message).toContain(said));

it.each([
  `${front("budget: {usd: 1}")}\n\`\`\`yaml\n${RULE}\n\`\`\`\n`,
  `<!--\n${RULE}\n-->\nNo.\n`,
  "# Title\n\n---\nNote: this is prose. So: is this.\n---\nMore.\n",
])("takes no rule from %j", (text) => expect(read(text).policy.rules.paths).toBeUndefined());

it("takes brackets in a folder's name as they stand", () =>
  expect(denies(front('paths: {deny: ["app/(admin)/[id]"]}'), "app/(admin)/[id]/page.tsx")).toBe(true));

it.each([
  FOUNDING.get("policies/leave-secrets-alone.md"),
  front('paths:\n  deny: [.env, "**/.env", "**/.env.local", "*.pem", "*.key", "**/id_rsa*", "**/id_ed25519*"]'),
])("covers every kind of secret, and no template, by %j", (text) => {
  const secrets = `.env .env.production .env.test.local api/prod.env .envrc a/b/.env.staging .ENV my-example/.env
    certs/a.p12 .ssh/id_ecdsa a/.netrc .aws/credentials`.split(/\s+/);
  const others = `.env.example a/.env.local.sample .env.template example.env .envrc.example id_rsa.pub src/env.ts
    .env.d.ts src/key.ts docs/secrets.md`.split(/\s+/);
  expect([...secrets, ...others].filter((path) => denies(text, path))).toEqual(secrets);
});
