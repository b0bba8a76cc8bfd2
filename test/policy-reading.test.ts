import { expect, it } from "vitest";
import { inForce } from "./support/agents.ts";
import { workspace } from "./support/sandbox.ts";

const RULE = "paths:\n  deny: [ops/keys]";
const front = (keys: string) => `---\n${keys}\n---\nKeys are left alone.\n`;

it("obeys a policy that git ignores, and fails the check on a rule in another kind of file", () => {
  const repo = workspace({ ".gitignore": "*.local.md\n", "policies/iam.json": '{"deny": ["*"]}' });
  expect(inForce(repo.write({ "policies/mine.local.md": front(RULE) }))).toEqual(["mine.local"]);
  repo.json("check");
  expect(repo.write({ "policies/keys.yaml": RULE }).exits(1, "check").problems).toMatchObject([
    { file: "policies/keys.yaml", code: "invalid-policy" },
  ]);
});

it("names an agent that is misspelt, and lets any other program be one", () => {
  const repo = workspace({ "policies/p.md": front(`agents: [cluade, Claude Code, codex, aider]\n${RULE}`) });
  expect(repo.json("check").problems).toMatchObject([
    { code: "unknown-agent", message: expect.stringMatching(/"cluade".*mean claude/) },
  ]);
});

it("keeps the rules under a comment when a policy's text is amended", () => {
  const repo = workspace({ "policies/p.md": `<!-- a -->\n${front(RULE)}` });
  repo.json("policy", "propose", "Agents never touch keys.", "--why", "They leak.", "--amend", "p");
  repo.json("policy", "approve", "last");
  expect(repo.json("policy", "show").policies).toMatchObject([
    { statement: "Agents never touch keys.", enforced: ["may not change ops/keys"] },
  ]);
});
