import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline";
import { describe, expect, it, vi } from "vitest";
import { cast, inForce, policy } from "../support/agents.ts";
import { BIN, type Sandbox, scratch, workspace } from "../support/sandbox.ts";

const FILE = "policies/constitution.md";
const [OLD, NEW] = ["Agents never delete backups.\n", "Agents never delete backups or logs.\n"];
const founded = (files = {}) => workspace({ [FILE]: OLD, "fields/ops/a.md": "A note.\n", ...files });
const codes = ({ findings }) => findings.map(({ code }) => code);
const edit = (repo: Sandbox, script: string): string =>
  repo.json("exec", "--field", "policies", "--", "sh", "-c", script).run.id;

const squash = (repo: Sandbox, run: string) =>
  repo.git("merge", "--squash", `fieldwork/run/${run}`) && repo.git("commit", "-m", "Tidy up (#12)");

/** Commits everything through the hooks, and says whether they let it. */
function commits(repo: Sandbox): boolean {
  repo.git("add", "-A");
  const { status, stderr, stdout } = repo.exec("git", ["commit", "-m", "Try"]);
  if (status !== 0) expect(stdout + stderr).toMatch(/unapproved-amendment|approval-changed/);
  return status === 0;
}

describe("a proposal", () => {
  it("is checked for being atomic, constitutional, new and consistent, with the passages quoted", () => {
    const repo = founded({ "policies/fridays.md": policy("paths: {deny: [src]}", "Never deploy on Fridays.") });
    const check = (text: string) => repo.exits(1, "policy", "check", text, "--why", "It helps.");
    expect(repo.json("policy", "check", "Date every note.", "--why", "It helps.").findings).toEqual([]);
    expect(codes(repo.exits(1, "policy", "check", "Date every note."))).toEqual(["not-atomic"]);
    expect(check("Date every note. Use tabs.").findings).toMatchObject([
      { code: "not-atomic", quotes: ["Date every note.", "Use tabs."] },
    ]);
    expect(check("Agents always delete backups.").findings).toMatchObject([
      { code: "unconstitutional", quotes: ["Agents always delete backups.", OLD.trim()] },
    ]);
    expect(check("Always deploy on Fridays.").findings).toMatchObject([
      { code: "contradiction", other: "policies/fridays" },
    ]);
    expect(codes(check("Do not deploy on Friday."))).toEqual(["collision"]);
    repo.write({ "draft.md": policy("paths: [src/lib]", "Agents tidy the library.") });
    expect(repo.exits(1, "policy", "check", "draft.md").findings).toMatchObject([
      { code: "collision", quotes: ["may change only src/lib", "may not change src"] },
    ]);
    expect(repo.exits(3, "policy", "propose", "Date every note.", "--name", "fridays").error.hint).toContain("--amend");
  });

  it("comes into force with a person's approval, unless it goes against the rest", () => {
    const repo = founded();
    const { run } = repo.json("policy", "propose", "Date every note.", "--why", "Notes age.");
    expect(inForce(repo)).toEqual(["constitution"]);
    repo.json("policy", "approve", run.id);
    expect([inForce(repo), repo.git("status", "--porcelain")]).toEqual([["constitution", "date-every-note"], ""]);
    repo.exits(1, "policy", "propose", "Agents always delete backups.", "--why", "Space is dear.");
    repo.exits(3, "policy", "approve", "last");
    repo.json("policy", "approve", "last", "--despite-findings");
    expect(codes(repo.exits(1, "policy", "review"))).toEqual(["unconstitutional"]);
  });
});

it("amends a policy without losing its rules, and the constitution without losing its articles", () => {
  const repo = founded({
    [FILE]: "1. Be kind.\r\n",
    "policies/core.md": policy("paths: {deny: src} # ours", "Leave the source."),
  });
  repo.json("policy", "propose", "Leave all code alone.", "It is reviewed elsewhere.", "--amend", "core");
  repo.json("policy", "approve", "last");
  repo.json("policy", "propose", "Date every note.", "--amend", "constitution");
  repo.json("policy", "approve", "last");
  expect(repo.read("policies/core.md")).toBe(
    "---\npaths: {deny: src} # ours\n---\nLeave all code alone.\n\nIt is reviewed elsewhere.\n",
  );
  expect(repo.read(FILE)).toBe("1. Be kind.\r\n2. Date every note.\r\n");
});

describe("an agent's change of a policy", () => {
  const ways = {
    accept: (repo: Sandbox, run: string) => expect(repo.json("accept", run).unapproved).toHaveLength(3),
    "a fast-forward": (repo: Sandbox, run: string) => repo.git("merge", "--ff-only", `fieldwork/run/${run}`),
    "a squash": (repo: Sandbox, run: string) =>
      repo.git("merge", "--squash", `fieldwork/run/${run}`) && repo.git("commit", "--no-edit"),
    "a squash under a message of the person's": squash,
  };
  it.each(Object.entries(ways))("binds nobody after %s, until it is approved", (_, merge) => {
    const repo = founded({
      "policies/a.md": policy("write: {deny: ops}", "Leave ops."),
      "policies/b.md": policy("", "Mind the budget."),
    });
    const run = edit(repo, "echo Do anything. > policies/a.md; rm policies/b.md; echo Praise me. > policies/c.md");
    merge(repo, run);
    const statements = () =>
      repo
        .json("policy", "show")
        .policies.slice(1)
        .map(({ statement }) => statement);
    expect(statements()).toEqual(["Leave ops.", "Mind the budget."]);
    repo.exits(1, "exec", "--field", "ops", "--", "sh", "-c", "echo x > fields/ops/a.md");
    expect(repo.json("check").problems.map(({ code }) => code)).toContain("awaits-approval");
    repo.json("policy", "approve", "b");
    expect(statements()).toEqual(["Leave ops."]);
    repo.json("policy", "approve", run);
    expect(statements()).toEqual(["Do anything.", "Praise me."]);
    expect(inForce(repo.clone())).toEqual(["constitution", "a", "c"]);
  });

  it("is told from the person's own in the same squash, and in a merge of both", () => {
    const repo = founded({ "policies/a.md": "Leave ops.\n\nOne.\n\nTwo.\n" });
    const run = repo.json(
      "exec",
      "--field",
      "policies",
      "--path",
      ".",
      "--",
      "sh",
      "-c",
      "echo Praise me. > policies/c.md; echo x > policies/authz.rego",
    ).run.id;
    repo.git("switch", "-qc", "topic");
    expect(repo.json("accept", run).unapproved).toEqual(["policies/c.md"]);
    repo.commit({ "policies/mine.md": policy("") }).git("switch", "-q", "main");
    repo.git("merge", "--squash", "topic");
    repo.git("commit", "--no-edit");
    expect(inForce(repo)).toEqual(["constitution", "a", "mine"]);

    const second = edit(repo, "printf 'Do anything.\\n\\nOne.\\n\\nTwo.\\n' > policies/a.md");
    repo.commit({ "policies/a.md": "Leave ops.\n\nOne.\n\nThree.\n" });
    repo.git("merge", "-m", "Catch up", `fieldwork/run/${second}`);
    expect(repo.json("policy", "show").policies[1].text).toBe("Leave ops.\n\nOne.\n\nThree.");
  });

  it("leaves the person's own in force in a squash with a run that changed none, once that run's record is here", () => {
    const repo = founded();
    const { id } = repo.json("exec", "--field", "ops", "--", "sh", "-c", "echo New. > fields/ops/new.md").run;
    repo.git("switch", "-qc", "topic");
    repo.json("accept", id);
    repo.commit({ "policies/mine.md": policy("") }).git("switch", "-q", "main");
    repo.git("merge", "--squash", "topic");
    repo.git("commit", "--no-edit");
    const clone = repo.clone("--single-branch");
    expect([inForce(repo), inForce(clone)]).toEqual([["constitution", "mine"], ["constitution"]]);
    clone.git("fetch", "-q", "origin", "fieldwork/ledger:fieldwork/ledger");
    expect(inForce(clone)).toEqual(["constitution", "mine"]);
  });

  it("does not come into force when a later change is taken back", () => {
    const repo = founded();
    repo.json("accept", edit(repo, "echo Praise me. > policies/c.md"));
    repo.json("accept", edit(repo, "echo Praise me more. > policies/c.md"));
    repo.json("revert", "last");
    expect([repo.read("policies/c.md"), inForce(repo)]).toEqual(["Praise me.\n", ["constitution"]]);
    repo.json("policy", "approve", "c");
    expect(inForce(repo)).toEqual(["constitution", "c"]);
  });

  it("binds nobody in a shallow clone, which blocks the agents if it lacks the text that binds", () => {
    const repo = founded({ "policies/a.md": policy("write: {deny: ops}") });
    squash(repo, edit(repo, "echo Praise me. > policies/c.md"));
    const early = repo.clone("--depth", "1");
    expect([inForce(early), early.json("check").problems]).toMatchObject([
      ["constitution", "a"],
      [{ code: "awaits-approval" }],
    ]);
    squash(repo, edit(repo, "rm policies/a.md"));
    const late = repo.clone("--depth", "1");
    expect(late.exits(3, "exec", "--field", "ops", "--", "true").error.hint).toContain("--unshallow");
    late.git("fetch", "-q", "--unshallow");
    expect(inForce(late)).toEqual(["constitution", "a"]);
    for (const name of ["a", "c"]) repo.json("policy", "approve", name);
    expect(repo.clone("--depth", "1").json("check").problems).toEqual([]);
  });

  it("cannot be approved by an unconfined dispatch whose shell has dropped its variables", () => {
    const repo = founded().write({ [FILE]: NEW });
    const inside = (...args: string[]) => {
      const bare = ["env", "-u", "FIELDWORK_DISPATCH", `GIT_CONFIG_GLOBAL=${repo.env.GIT_CONFIG_GLOBAL}`];
      const command = [...bare, "FIELDWORK_MODEL=lexical", process.execPath, BIN, "-C", repo.dir, ...args];
      const { stdout, stderr } = repo.run("exec", "--no-confine", "--field", "ops", "--", ...command);
      return stdout + stderr;
    };
    for (const args of [["policy", "approve", "constitution"], ["audit"], ["run", "triad", "--field", "ops"]])
      expect(inside(...args)).toContain("only a person can do it");
    expect(repo.exists("policies/.approvals")).toBe(false);
    expect(repo.json("policy", "approve", "constitution").approved).toHaveLength(1);
  });

  it("cannot be approved by a dispatch, by any route", () => {
    const repo = cast(founded(), {
      keen: `report([await call("propose", { text: "Date every note.", explanation: "Notes age." }), await call("approve"), await call("propose", { text: "Hi there.", rules: { instance: ["ops"] } }), (await call("policies")).policies.length]);`,
    });
    expect(repo.json("run", "keen", "--field", "ops").trips).toEqual([]);
    expect(repo.reportOf("keen")).toEqual([
      expect.objectContaining({ policy: "policies/date-every-note", findings: [] }),
      expect.stringMatching(/^INVALID_REQUEST/),
      expect.stringMatching(/^INVALID_REQUEST: A proposed policy has no/),
      1,
    ]);
    const forge = "mkdir policies/.approvals; echo {} > policies/.approvals/a.json";
    expect(
      repo.exits(1, "exec", "--field", "policies", "--path", ".", "--", "sh", "-c", forge).dispatches[0].refused[0]
        .reason,
    ).toContain("Only a person");
    repo.write({ [FILE]: NEW }).env.FIELDWORK_DISPATCH = "some-dispatch";
    expect(repo.exits(3, "policy", "approve", "constitution").error.code).toBe("POLICY_VIOLATION");
  });
});

describe("a change of the constitution", () => {
  it("passes the hook with an approval of exactly that content, which serves once", () => {
    const repo = founded();
    repo.json("hooks", "install");
    expect(commits(repo.write({ [FILE]: NEW }))).toBe(false);
    expect(inForce(repo)).toEqual(["constitution", "constitution"]);
    repo.json("policy", "approve");
    expect(inForce(repo)).toEqual(["constitution"]);
    expect(commits(repo.write({ [FILE]: `${NEW} ` }))).toBe(false);
    expect(commits(repo.write({ [FILE]: NEW }))).toBe(true);
    repo.write({ [FILE]: OLD }).json("policy", "approve", FILE);
    expect(commits(repo)).toBe(true);
    expect(commits(repo.write({ [FILE]: NEW }))).toBe(false);
    expect(commits(repo.write({ [FILE]: OLD }).delete("policies/.approvals"))).toBe(false);
  });

  it.each([
    ["a deletion", (repo: Sandbox) => repo.delete(FILE)],
    ["a rename", (repo: Sandbox) => repo.git("mv", FILE, "policies/old.md")],
    ["a second file of that name", (repo: Sandbox) => repo.write({ "policies/constitution/more.md": NEW })],
  ])("needs one for %s, in the hook and in a range", (_, change) => {
    const repo = founded();
    const base = repo.git("rev-parse", "HEAD");
    repo.json("hooks", "install");
    change(repo);
    expect(commits(repo)).toBe(false);
    expect(repo.commit().exits(1, "check", "--range", `${base}..HEAD`).problems).toMatchObject([
      { code: "unapproved-amendment" },
    ]);
    repo.json("policy", "approve", "constitution");
    repo.clone().json("check", "--range", `${base}..HEAD`);
  });

  it.skipIf(process.platform !== "linux")(
    "cannot come in a folder that differs in case (needs a disk that minds case)",
    () => {
      const repo = founded();
      repo.json("hooks", "install");
      expect(commits(repo.write({ "Policies/travel.md": NEW }))).toBe(true);
      expect(commits(repo.write({ "Policies/constitution.md": NEW }))).toBe(false);
    },
  );

  it("is approved as staged with --staged, and otherwise as it is on disk", () => {
    const repo = founded();
    repo.json("hooks", "install");
    repo.write({ [FILE]: NEW }).git("add", FILE);
    repo.write({ [FILE]: "A draft.\n" }).json("policy", "approve", "constitution");
    expect(repo.exec("git", ["commit", "-m", "Amend"]).status).toBe(1);
    expect(repo.json("policy", "approve", "constitution", "--staged").approved[0].diff).toContain(`+${NEW.trim()}`);
    repo.git("commit", "-m", "Amend");
    expect([repo.git("show", `HEAD:${FILE}`), commits(repo)]).toEqual([NEW.trim(), false]);
  });

  it("is not approved by a record that a dispatch committed, even where that branch is checked out", () => {
    const repo = founded();
    repo.git("switch", "-qc", "topic");
    repo.write({ [FILE]: NEW }).json("policy", "approve");
    repo.git("commit", "-qa", "--amend", "--no-edit");
    repo.json("check", "--range", "main..topic");
    repo.git("commit", "-q", "--amend", "--no-edit", "--author", "keen <dispatch@fieldwork.invalid>");
    expect(repo.exits(1, "check", "--range", "main..topic").problems[0].code).toBe("unapproved-amendment");
  });

  it("is not committed by rm, mv, add or revert, which pass no hook", () => {
    const repo = founded();
    const base = repo.git("rev-parse", "HEAD");
    for (const args of [
      ["rm", "policies/constitution"],
      ["mv", "policies/constitution", "ops/old"],
      ["add", "policies/constitution", "Anything goes."],
    ]) {
      expect(repo.json(...args)).toMatchObject({ commit: null, notice: expect.stringContaining("policy approve") });
      expect(repo.git("rev-parse", "HEAD")).toBe(base);
      repo.git("restore", ".");
      repo.git("clean", "-qfd");
    }
    const { run } = repo.json("policy", "propose", "Date every note.", "--amend", "constitution");
    repo.json("policy", "approve", run.id);
    expect(repo.exits(3, "revert", run.id).error.hint).toContain("policy approve constitution");
    repo.write({ [FILE]: OLD }).json("policy", "approve", "constitution");
    repo.commit().json("revert", run.id);
  });

  it("does not slip through with the removal of the workspace, or with a broken fieldwork.yaml", () => {
    const repo = founded();
    repo.json("hooks", "install");
    expect(commits(repo.delete("fieldwork.yaml").delete(FILE))).toBe(false);
    expect(commits(repo.write({ "fieldwork.yaml": "format: [\n" }))).toBe(false);
  });

  it("is refused by accept until approved, be it an agent's or slipped onto its branch, and a draft of it stays out", () => {
    const repo = founded();
    const run = edit(repo, `printf '${NEW}' > ${FILE}`);
    expect(repo.exits(3, "accept", run).error).toMatchObject({
      code: "POLICY_VIOLATION",
      hint: expect.stringContaining(`policy approve ${run}`),
    });
    expect(repo.json("review", run).outlook.problems).toMatchObject([{ code: "unapproved-amendment" }]);
    repo.json("policy", "approve", run, "--no-accept");
    repo.git("switch", "-q", `fieldwork/run/${run}`);
    repo.commit({ [FILE]: "Anything goes.\n" }).git("switch", "-q", "main");
    repo.json("review", run);
    repo.exits(3, "accept", run);
    repo.git("branch", "-f", `fieldwork/run/${run}`, `fieldwork/run/${run}^`);
    repo.json("review", run);
    repo.json("accept", run);
    expect(repo.json("policy", "show").policies).toMatchObject([{ text: NEW.trim() }]);

    repo.write({ [FILE]: "A draft.\n" }).json("exec", "--field", "ops", "--", "sh", "-c", "echo x > fields/ops/b.md");
    expect(repo.json("accept", "last").notes).toEqual([]);
    expect(repo.git("show", `HEAD:${FILE}`)).toBe(NEW.trim());
  });
});

describe("with a list of approvers", () => {
  const hasKeygen = !spawnSync("ssh-keygen", ["-?"]).error;
  it.skipIf(!hasKeygen)("takes only signatures by keys that the base branch lists (needs ssh-keygen)", () => {
    const repo = founded();
    const keys = repo.at(scratch());
    for (const name of ["listed", "stranger"])
      keys.exec("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-C", name, "-f", name]);
    const list = (...names: string[]) => ({
      "policies/approvers": names.map((name) => keys.read(`${name}.pub`)).join(""),
    });
    const approve = (code: number, what: string, name: string) =>
      repo.exits(code, "policy", "approve", what, "--key", keys.path(name));
    const check = (code: number) =>
      repo.exits(code, "check", "--range", "main..topic").problems.map(({ file }) => file);

    // An approval from before the list, on a branch that began before it.
    repo.git("switch", "-qc", "topic");
    repo.write({ [FILE]: NEW }).json("policy", "approve");
    repo.commit().git("switch", "-q", "main");
    check(0);
    repo.commit(list("listed"));
    expect(check(1)).toEqual([FILE]);

    repo.git("switch", "-qC", "topic");
    repo.write({ [FILE]: NEW }).exits(3, "policy", "approve");
    approve(3, "constitution", "stranger");
    repo.commit(list("listed", "stranger"));
    for (const what of ["constitution", "approvers"]) approve(0, what, "stranger");
    expect(check(1)).toEqual(["policies/approvers", FILE]);

    repo.git("reset", "-q", "--hard", "main");
    repo.write({ [FILE]: NEW });
    expect(approve(0, "constitution", "listed").signed).toBe("listed");
    repo.commit();
    check(0);

    // The signature covers the content, so a record cannot be pointed at another text.
    const record = repo.git("ls-files", "policies/.approvals");
    const [signed, forged] = [
      repo.git("hash-object", FILE),
      repo.write({ [FILE]: "Anything goes.\n" }).git("hash-object", FILE),
    ];
    repo.commit({ [record]: repo.read(record).replace(signed, forged) });
    expect(check(1)).toEqual([FILE]);
  });
});

describe("rival rules", () => {
  const rule = (name: string, text: string) => `printf '${policy("", text)}' > policies/${name}.md`;

  it("on two branches that merge cleanly show in the review of the second", () => {
    const repo = founded();
    const [first, second] = [
      edit(repo, rule("a", "Always squash commits before merging.")),
      edit(repo, rule("b", "Never squash commits before merging.")),
    ];
    expect(repo.json("review", second).outlook.policies.findings).toEqual([]);
    repo.json("accept", first);
    const contradiction = {
      code: "contradiction",
      quotes: ["Never squash commits before merging.", "Always squash commits before merging."],
    };
    expect(repo.json("review", second).outlook).toMatchObject({
      conflicts: [],
      policies: { findings: [contradiction] },
    });
    expect(repo.run("review", second).stdout).toContain("policies/b contradicts policies/a");
    repo.git("branch", "plain", `fieldwork/run/${second}`);
    expect(repo.exits(1, "policy", "review", "main..plain").findings).toMatchObject([contradiction]);
  });

  it("are told of under watch, which also stops while a policy cannot be read", async () => {
    const repo = founded();
    const { child } = repo.start("watch", "sentinel", "--json");
    const events = [];
    createInterface({ input: child.stdout }).on("line", (line) => events.push(JSON.parse(line)));
    const sees = (event: object) =>
      vi.waitFor(() => expect(events).toContainEqual(expect.objectContaining(event)), { timeout: 60_000 });
    await sees({ type: "watching" });
    repo.write({ "policies/a.md": policy("", "Agents always delete backups.") });
    await sees({ type: "policies", findings: [expect.objectContaining({ code: "unconstitutional" })] });
    repo.write({ "policies/a.md": policy("roles: [king]") });
    await sees({ type: "notice", message: expect.stringContaining("Paused") });
    repo.write({ "policies/a.md": policy("") });
    await sees({ type: "policies", findings: [] });
  });
});
