import { personsPart } from "@fieldwork/agents/hooks/persons-commands";
import { setBlock, setJson, setTomlServer } from "@fieldwork/agents/setup/edits";
import { findQuote, redact, secretsIn } from "@fieldwork/core";
import { diffText } from "@fieldwork/core/diff/hunks";
import { passagesOf } from "@fieldwork/governance/patterns/passages";
import { readPattern } from "@fieldwork/governance/patterns/pattern";
import { hintsFor } from "@fieldwork/governance/patterns/structure";
import { readAgent } from "@fieldwork/governance/policy/agent";
import { readPolicy } from "@fieldwork/governance/policy/policy";
import { atomicFaults } from "@fieldwork/governance/policy/prose";
import { isPathAmong } from "@fieldwork/governance/policy/rules";
import { piecesOf } from "@fieldwork/invocables/breaker/cuts";
import { areConnected } from "@fieldwork/invocables/links/addresses";
import { mentionsIn } from "@fieldwork/invocables/links/mentions";
import { namesIn } from "@fieldwork/invocables/links/names";
import { notesOf } from "@fieldwork/invocables/notes/note";
import { outlineOf } from "@fieldwork/invocables/notes/passages";
import { readRecords } from "@fieldwork/ledger/record-format";
import { readRunRecord } from "@fieldwork/ledger/run-record";
import { valuesIn } from "@fieldwork/models/complete/json";
import { judgeLexically } from "@fieldwork/models/lexical/judge";
import { convert } from "@fieldwork/patterns/convert";
import { isSignerLine, signersIn } from "@fieldwork/policy/rulebook/signatures";
import { parseConfig } from "@fieldwork/store/config";
import { readFrontMatter } from "@fieldwork/store/format/front-matter";
import { readingOf, rewriteLinks } from "@fieldwork/store/format/markdown";
import { mergeText } from "@fieldwork/store/format/merge";
import { parseFile } from "@fieldwork/store/format/parse";
import { splitDocument, withDefinitions } from "@fieldwork/store/format/split";
import { editChunk } from "@fieldwork/store/format/write";
import { queryTerms } from "@fieldwork/store/index/search-terms";
import { Layout } from "@fieldwork/store/layout";
import { sentencesOf } from "@fieldwork/text";
import { quantitiesOf } from "@fieldwork/text/quantities";
import { statementOf } from "@fieldwork/text/statement";
import { isFailure } from "@fieldwork/tripwires/loops";

const NOTE = `---
id: ops/backups
instance: [core/material, {scope: ops/steps, seq: 2}]
relates:
  - "[[restores]]" # why
spec: {required: [owner]}
owner: &who dana
also: *who
---
# Backups

See [[on-call|the rota]], [the drill](../drill.md#top) and [this][ref].

## Code

\`\`\`sh
echo [[no]]
\`\`\`

[ref]: <other note.md>
`;
const PROSE =
  "# Rule\n\nBackups must be kept for 30 days, e.g. on 2 disks at -5 °C. Never use port 443!\n\n- Costs $1,200.50 to 3k.\n";
const RULES =
  "---\nagents: [tidy, 'review-*']\npaths: {deny: ['src/**/*.{ts,js}']}\nbudget: {usd: 0.50}\n---\nNever do it.\n";
const SKILL =
  "---\nname: tidy\ndescription: Use when: it is #messy\nglobs: *.ts, *.js\nmetadata:\n  keywords: a, b\n---\nTidy up.\n";
const layout = new Layout({});
const bodyOf = (text: string) => ({ ...readFrontMatter(text)?.data, text });
const converted = (format) => (text: string) =>
  convert(format, text, "stem").map(({ name, content }) => content(name, { a: "b" }));

/** Every reader of text that others wrote, each with a text that it takes. */
export const READERS: Record<string, [sample: string, read: (text: string) => unknown]> = {
  note: [NOTE, (text) => parseFile(layout, "fields/ops/a.md", text)],
  placement: [
    "chunk: a\nscope: '[[b]]'\ntype: relates\nquotes: [one, two]\nscore: 0.90\n",
    (text) => parseFile(layout, "fields/ops/a.placement.yaml", text),
  ],
  settings: ["format: 1\nmounts:\n  adr: docs/adr\nbudget: {usd: 0.50}\n", (text) => parseConfig(text, "")],
  splice: [NOTE, (text) => editChunk(text, { relates: ["a", "b"], spec: undefined, fresh: 1 }, { text: "New." })],
  links: [NOTE, (text) => [rewriteLinks(text, () => "moved"), readingOf(text)]],
  split: [
    `${NOTE}${"More words. ".repeat(70)}\n\n## Last\n\nOne two three.\n`,
    (text) => withDefinitions(splitDocument(text) ?? { lead: text, parts: [] }),
  ],
  merge: [NOTE, (text) => mergeText(NOTE, text, `${NOTE}More.\n`, "mine")],
  hunks: [NOTE, (text) => diffText(NOTE, text, { isMarkdown: true })],
  quote: [PROSE, (text) => findQuote(text, text.slice(0, 20), 50)],
  terms: [PROSE, queryTerms],
  skill: [SKILL, converted("skill")],
  rule: [SKILL, converted("rule")],
  flexiarg: [
    "@flexiarg ops/small\n@title Small ;; note\n@keywords [a, b]\n! conclusion: Ship.\n  + IF: it is big\n",
    converted("flexiarg"),
  ],
  pattern: [SKILL, (text) => hintsFor("fix src/a.ts", {})(readPattern("tidy", bodyOf(text)))],
  instruction: ["Fix src/a.ts:12, then /tidy.\n```\nlog\n```\n", (text) => [passagesOf(text), hintsFor(text, {})]],
  policy: [
    RULES,
    (text) => {
      const read = readPolicy("policies/a", "policies/a.md", bodyOf(text));
      return "policy" in read && isPathAmong(read.policy.rules.paths?.deny, "src/a/b.ts");
    },
  ],
  agent: [RULES.replace("agents", "library"), (text) => readAgent("a", "fields/agents/a.md", bodyOf(text))],
  "policy prose": [PROSE, atomicFaults],
  approvers: [
    "# Keys\nssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIabc a@example.com\n",
    (text) => signersIn(text).map(isSignerLine),
  ],
  "model reply": ['<think>So.</think>Here: ```json\n{"a": [1, "}\\""]}\n``` or [2].', valuesIn],
  sentences: [PROSE, (text) => sentencesOf(text).map(statementOf)],
  quantities: [PROSE, quantitiesOf],
  outline: [PROSE, (text) => [outlineOf(text), piecesOf(text, 12)]],
  mentions: [
    `${NOTE}\nSee the port rule, <a href="https://a.example/b/">or</a> \`this\`.\n`,
    (text) => {
      const bodies = Object.entries({ "ops/a": text, "ops/port-rule": PROSE });
      const notes = notesOf(bodies.map(([id, text]) => ({ id, spec: {}, body: { text }, placements: [] })));
      return notes.map((note) => [mentionsIn(note, namesIn(notes)), areConnected(note, notes[0])]);
    },
  ],
  "lexical judge": [PROSE, (text) => judgeLexically(text, PROSE)],
  secrets: [
    "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4\n://user:pass@host eyJa.eyJb sk-ant-",
    (text) => [secretsIn(text), redact(text)],
  ],
  "shell command": ["cd a; X=1 npx -y fieldwork -C b policy approve last", (text) => personsPart(text, "claude")],
  "tool result": ["Error: exit code 1\n3 tests failed", (text) => isFailure({ action: text, observation: text })],
  "JSON settings": ['{\n  // mine\n  "hooks": {"a": [1,]}\n}\n', (text) => setJson(text, ["hooks", "b"], [2])],
  "TOML settings": [
    '# fieldwork:begin\n[mcp_servers.fieldwork]\ncommand = "a"\nargs = ["b"]\n# fieldwork:end\n[other]\nk = 1\n',
    (text) => setTomlServer(text, () => ({ command: "fieldwork", args: ["mcp"] })),
  ],
  "marked block": [
    "Mine.\n<!-- a -->\nOld.\n<!-- b -->\n",
    (text) => setBlock(text, ["<!-- a -->", "<!-- b -->"], ["New."]),
  ],
  "ledger record": ["---\nrecord: report\norigin: genuine\n---\n", (text) => readRecords(new Map([["a.md", text]]))],
  "run record": [
    "---\nrun: r\nstatus: completed\nfield: a\nbase: abababababababababababababababababababab\nmodel: lexical\nmodels: {}\nstarted: now\ndispatches: []\nusage: {texts_embedded: 0, pairs_judged: 0, cost_usd: 0}\n---\n",
    (text) => readRunRecord("r", Buffer.from(text)),
  ],
};

/** What means something to one of them. */
export const PIECES = [
  ..." \t\n\r\0\u00a0\u2028\uFEFF\ud800aA1.,:;!?#*_-+=|/\\'\"`&@%$<>()[]{}東😀",
  ...[
    "\r\n",
    "\n\n",
    "\n ",
    "a ",
    "A. ",
    "1 ",
    "1,",
    ": ",
    "- ",
    "? ",
    "> ",
    "# ",
    "\n# a\n",
    "a: b\n",
    "a:\n ",
    "[[",
    "]]",
    "](",
    "[a]: ",
  ],
  ...[
    "---\n",
    "```",
    "<!--",
    "<a ",
    "{a,",
    "*a",
    "&a ",
    "!!a ",
    "<<<<<<< a\n",
    "__proto__",
    "constructor",
    "toString: 1\n",
    "e.g. ",
    "not ",
  ],
];
