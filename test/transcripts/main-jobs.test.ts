import { test } from "vitest";
import { repository, workspace } from "../support/sandbox.ts";
import { Transcript } from "../support/transcript.ts";
import { RUNAWAY, withNotes } from "../support/trips.ts";

test("start a workspace, and write and read notes", () =>
  new Transcript(repository())
    .type(
      "fieldwork scope ops",
      "fieldwork init",
      'fieldwork add ops "Backups are kept for 30 days."',
      'fieldwork add ops "Logs are rotated every night."',
      "fieldwork scope ops",
      "fieldwork search backups",
      "fieldwork scope nowhere",
      "git log --format=%s",
      "git ls-files",
    )
    .expectToMatch("notes"));

test("run, review, accept and revert", () =>
  new Transcript(
    workspace({
      "fields/ops/backups.md": "Backups are kept for 30 days.\n",
      "fields/ops/retention.md": "Backups are kept for 90 days.\n",
    }),
  )
    .type(
      "fieldwork run sentinel --field ops",
      "fieldwork review last",
      "fieldwork accept last",
      "fieldwork tensions",
      "fieldwork revert last",
      "fieldwork tensions",
      "fieldwork runs",
    )
    .expectToMatch("run"));

test("find and fix drift", async () => {
  const repo = repository().commit({
    "lib/retry.js": "export const retry = (work) => work().catch(work);\n",
    "lib/tool.js": "export const tool = true;\n",
    "README.md": "# Courier\n\nSee [the retries](lib/retry.js).\n\nSee [the tool](lib/tool.js).\n",
  });
  repo.git("rm", "-q", "lib/tool.js");
  repo.git("mv", "lib", "src");
  await new Transcript(repo.commit({}, "Move the code"))
    .type("fieldwork drift", "fieldwork drift --fix", "fieldwork review last", "fieldwork accept last")
    .type("cat README.md", "fieldwork drift")
    .expectToMatch("drift");
});

test("check a workspace", async () => {
  const repo = withNotes();
  const session = new Transcript(repo).type("fieldwork check");
  repo.write({ "fields/ops/a.md": "---\nid: [\n---\nAlpha.\n", "fields/ops/b.md": "See [the plan](plan.md).\n" });
  await session.type("fieldwork check").expectToMatch("check");
});

test("a policy refuses a write", () =>
  new Transcript(repository())
    .type(
      "fieldwork init",
      'fieldwork add ops "Keys are rotated monthly."',
      "fieldwork policy show",
      'fieldwork exec --field ops --path . -- sh -c "echo KEY=1 > .env; echo Done. > report.txt"',
      "fieldwork review last",
    )
    .expectToMatch("policy"));

test("a wire trips on a runaway", () =>
  new Transcript(withNotes().invocable("loop", RUNAWAY))
    .type(
      "fieldwork run loop --field ops",
      "fieldwork trips",
      "fieldwork accept last",
      "fieldwork run loop --field ops",
      "fieldwork trips show last",
      "fieldwork trips resume last",
      'fieldwork trips answer last "It retried a write"',
      'fieldwork trips discharge last --reason "Trust me"',
      "git rm -q fields/invocables/loop.md",
      'fieldwork trips discharge last --reason "Removed it"',
      "fieldwork trips show last",
    )
    .expectToMatch("trip"));
