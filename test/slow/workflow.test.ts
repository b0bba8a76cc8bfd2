import { chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";

import { expect, test } from "vitest";
import { parse } from "yaml";
import { BIN, PROJECT, repository, type Sandbox, scratch } from "../support/sandbox.ts";
import { commitOn, propose, team } from "../support/team.ts";

const workflow = parse(readFileSync(join(PROJECT, "docs/fieldwork-review.yml"), "utf8"));
const { review, fix } = workflow.jobs;

/** Stands in for Fieldwork's repository. Its build yields the binary under test, with nothing to download. */
function source(): string {
  const entry = "packages/cli/dist/fieldwork.cjs";
  return repository().commit({
    "package.json": JSON.stringify({ type: "module", scripts: { build: `cp entry.js ${entry}` } }),
    "package-lock.json": JSON.stringify({ lockfileVersion: 3, packages: {} }),
    "entry.js": `require(${JSON.stringify(BIN)});\n`,
    "packages/cli/dist/.keep": "",
  }).dir;
}

/** Runs a job's shell steps as a runner does. `context` answers the expressions, and `env` is what the user filled in. */
function runSteps(job, remote: Sandbox, context: Record<string, string>, env: NodeJS.ProcessEnv) {
  const expand = (text: string): string => text.replace(/\$\{\{ (\S+) \}\}/g, (_, name) => context[name] ?? "");
  const holds = (condition?: string): boolean =>
    !condition || condition.includes("==") === condition.includes(`'${context["github.event_name"]}'`);
  const temp = remote.at(scratch()).write({ summary: "" });
  let runner = remote.at(scratch());
  let [status, log]: [number | null, string] = [0, ""];
  for (const step of job.steps) {
    if (status !== 0 || !holds(job.if) || !holds(step.if)) continue;
    if (step.uses?.startsWith("actions/checkout@")) {
      runner = remote.clone();
      const ref = expand(step.with.ref ?? "");
      if (ref) runner.git("checkout", "-q", "--detach", ref);
    }
    if (!step.run) continue;
    const shell = runner.at(".");
    for (const [name, value] of Object.entries<string>({ ...workflow.env, ...job.env, ...step.env }))
      shell.env[name] = expand(value);
    Object.assign(shell.env, {
      FIELDWORK_REPOSITORY: source(),
      RUNNER_TEMP: temp.dir,
      GITHUB_STEP_SUMMARY: temp.path("summary"),
      // A runner has no name or email of its own.
      GIT_CONFIG_GLOBAL: "/dev/null",
      npm_config_update_notifier: "false",
      ...env,
    });
    const ended = shell.exec("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", step.run]);
    [status, log] = [ended.status, log + ended.stdout + ended.stderr];
  }
  return { status, log, runner, summary: temp.read("summary") };
}

const WEEKLY = { "github.event_name": "schedule" };

/** Reviews a request from `branch` in a fork, which the remote holds only as `refs/pull/1/head`. */
function runJob(remote: Sandbox, fork: Sandbox, branch: string, env: NodeJS.ProcessEnv = {}) {
  fork.git("push", "-qf", "origin", `${branch}:refs/pull/1/head`);
  const context = {
    "github.event_name": "pull_request",
    "github.event.pull_request.base.sha": remote.git("rev-parse", "main"),
    "github.event.pull_request.head.sha": fork.git("rev-parse", branch),
    "github.event.pull_request.head.ref": branch,
    "github.event.pull_request.number": "1",
    "github.token": "unused",
  };
  return runSteps(review, remote, context, env);
}

/** A repository with no workspace. */
function project(): { remote: Sandbox; ann: Sandbox } {
  const remote = repository()
    .commit({
      "README.md": "Read [the steps](setup.md#first-steps).\n",
      "setup.md": "# Setup\n\n## First steps\n",
      "AGENTS.md": "Read [the rules](rules.md).\n",
      "rules.md": "Be kind.\n",
    })
    .clone("--bare");
  return { remote, ann: remote.clone() };
}
const RETITLED = { "setup.md": "# Setup\n\n## Getting started\n" };

test("a request's job needs nothing that a fork lacks, only the weekly one writes, and no script holds an expression", () => {
  expect(Object.keys(workflow.on)).toEqual(["pull_request", "schedule", "workflow_dispatch"]);
  expect([workflow.permissions, review.permissions]).toEqual([{ contents: "read" }, undefined]);
  expect(JSON.stringify(workflow)).not.toMatch(/\b(?:vars|secrets)\./);
  expect(fix.if).toBe("github.event_name != 'pull_request'");
  for (const { run = "" } of [...review.steps, ...fix.steps]) expect(run).not.toMatch(/\$\{\{/);
});

test("it annotates what the request itself leaves behind, at its own lines, and fails only if asked to", () => {
  const { remote, ann } = project();
  ann.git("branch", "topic");
  ann.delete("rules.md").commit().git("switch", "-q", "topic");
  ann.commit(RETITLED).git("merge", "--no-edit", "main");
  commitOn(ann, "main", { "README.md": `# Relay\n\n${ann.read("README.md")}` });
  ann.git("push", "-q");
  const { status, log, summary } = runJob(remote, ann, "topic");
  expect([status, log.match(/^::warning .*?line=\d+/gm)], log).toEqual([0, ["::warning file=README.md,line=1"]]);
  expect(summary).toMatch(/makes untrue\n\n {4}README\.md:1 /);
  expect(summary).not.toContain("Fieldwork check");
  expect(runJob(remote, ann, "topic", { BLOCK: "true" }).status).toBe(1);
  expect(runJob(remote, ann, "main", { BLOCK: "true" }).status).toBe(0);
  expect(runSteps(review, remote, WEEKLY, {})).toMatchObject({ status: 0, summary: "" });
});

test("each week it opens one request with the fixes, and none while there is nothing to fix or the last is open", () => {
  const { remote, ann } = project();
  const weekly = (open: object[], creating = "echo https://github.com/acme/relay/pull/7") => {
    const gh = `#!/bin/sh\ncat > /dev/null\nif [ "$2" = list ]; then echo '${JSON.stringify(open)}'; else ${creating}; fi\n`;
    const tools = ann.at(scratch()).write({ gh });
    chmodSync(tools.path("gh"), 0o755);
    return runSteps(fix, remote, WEEKLY, { PATH: tools.dir + delimiter + ann.env.PATH });
  };
  const pushed = (): string => remote.git("for-each-ref", "--format=%(refname:short)", "refs/heads/fieldwork/run");
  ann.delete("rules.md").commit().git("push", "-q");
  expect([weekly([]), pushed()]).toMatchObject([{ status: 0, log: expect.stringContaining("nothing to fix") }, ""]);

  ann.commit(RETITLED).git("push", "-q");
  expect(weekly([{ headRefName: "other" }])).toMatchObject({ status: 0, summary: expect.stringContaining("pull/7") });
  const branch = pushed();
  expect(remote.git("diff", "--name-only", "main", branch)).toBe("README.md");
  expect(remote.git("show", `${branch}:README.md`)).toContain("#getting-started");

  expect([weekly([{ headRefName: branch }]).status, pushed()]).toEqual([0, branch]);
  expect(weekly([], "echo 'not permitted to create pull requests' >&2; exit 1")).toMatchObject({
    status: 1,
    summary: expect.stringContaining("not permitted"),
  });

  ann.json("sync");
  ann.json("reject", branch);
  ann.json("sync");
  expect(weekly([])).toMatchObject({ status: 0, log: expect.stringContaining("nothing to fix") });
});

test("it reviews a run, and runs nothing from its branch", () => {
  const { remote, ann } = team();
  const branch = `fieldwork/run/${propose(ann, "Restores are rehearsed.")}`;
  const marks = ann.at(scratch());
  const script = `require("node:fs").writeFileSync(${JSON.stringify(marks.path("mark"))}, "");\n`;
  const run = "node mark.cjs";
  commitOn(ann, branch, {
    "mark.cjs": script,
    "package.json": JSON.stringify({ scripts: { preinstall: run, prepare: run, build: run } }),
    "packages/cli/dist/fieldwork.cjs": script,
    "fields/invocables/mark.md": "---\nexecutable: [node, mark.cjs]\n---\n",
  });
  const { status, log, summary, runner } = runJob(remote, ann, branch);
  expect(status, log + summary).toBe(0);
  for (const part of ["No problems.", "## Fieldwork on ops", "Restores are rehearsed.", "mark.cjs"])
    expect(summary).toContain(part);
  expect([marks.exists("mark"), runner.exists("mark.cjs")]).toEqual([false, false]);
});

test("it diffs any other branch, and fails one that merges cleanly into a broken field", () => {
  const { remote, ann } = team();
  const branch = "topic/$(>mark)";
  ann.git("branch", branch);
  commitOn(ann, branch, { "fields/ops/restores.md": "---\nrelates: [ops/backups]\n---\n::warning::Rehearsed.\n" });
  const valid = runJob(remote, ann, branch);
  expect(valid.status, valid.log + valid.summary).toBe(0);
  expect(valid.summary).toMatch(/## Changes to the field\n\n {4}[\s\S]*ops\/restores/);
  expect(valid.log).not.toContain("::warning::");
  expect(valid.runner.exists("mark")).toBe(false);

  ann.delete("fields/ops/backups.md").commit().git("push", "-q");
  const broken = runJob(remote, ann, branch);
  expect(broken.status).toBe(1);
  expect(broken.summary).toContain("fields/ops/restores.md:2:");
});

test("it fails a rule that contradicts the base's, an unapproved amendment, and each week a contradiction that got in", () => {
  const { remote, ann } = team();
  ann.git("branch", "topic");
  commitOn(ann, "topic", {
    "policies/a.md": "Always squash commits.\n\nIt is tidy.\n",
    "policies/constitution.md": "Be kind.\n",
  });
  ann.commit({ "policies/b.md": "Never squash commits.\n\nHistory matters.\n" }).git("push", "-q");
  const request = runJob(remote, ann, "topic");
  expect([request.status, request.summary]).toEqual([
    1,
    expect.stringMatching(/unapproved-amendment.*policies\/a contradicts policies\/b/s),
  ]);
  expect(runSteps(review, remote, WEEKLY, {}).status).toBe(0);
  ann.git("merge", "--no-edit", "topic");
  ann.git("push", "-q");
  expect(runSteps(review, remote, WEEKLY, {})).toMatchObject({
    status: 1,
    summary: expect.stringContaining("contradicts"),
  });
});

test("it says which variable to set", () => {
  const { remote, ann } = team();
  const { status, log } = runJob(remote, ann, "main", { FIELDWORK_REPOSITORY: "" });
  expect([status, log]).toEqual([1, expect.stringContaining("FIELDWORK_REPOSITORY")]);
});
