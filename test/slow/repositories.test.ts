import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { repository, type Sandbox, scratch } from "../support/sandbox.ts";

const FILES = {
  "fieldwork.yaml": "format: 1\nmounts:\n  ops: team notes\n",
  "team notes/log retention.md": "---\nowner: web\n---\nApplication logs are kept for 30 days.\n",
  "team notes/audit.md": "Application logs are kept for 90 days.\n",
};

const filled = (...options: string[]) =>
  repository(...options)
    .commit({ "old.txt": "1" })
    .commit({ ...FILES, "old.txt": "2" });

const KINDS: Record<string, () => Sandbox> = {
  "a subfolder": () => {
    const top = repository();
    mkdirSync(top.path("apps/my app"), { recursive: true });
    return top.at("apps/my app").commit(FILES);
  },
  "a subfolder that mounts its neighbour": () => {
    const top = repository().commit({ ...FILES, "kb/fieldwork.yaml": "format: 1\nmounts: {ops: ../team notes}\n" });
    return top.delete("fieldwork.yaml").commit().at("kb");
  },
  "a linked worktree": () => {
    const [repo, tree] = [filled(), join(scratch(), "linked tree")];
    repo.git("worktree", "add", "-q", tree, "-b", "linked");
    return repo.at(tree);
  },
  "a shallow clone": () => filled().clone("--depth=1"),
  "a partial clone": () => {
    const origin = filled();
    origin.git("config", "uploadpack.allowFilter", "true");
    return origin.clone("--filter=blob:none");
  },
  "a SHA-256 repository": () => filled("--object-format=sha256"),
  "a detached HEAD": () => {
    const repo = filled();
    repo.git("checkout", "-q", "--detach");
    return repo;
  },
  "core.autocrlf": () => filled().clone("-c", "core.autocrlf=true"),
};

function workThrough(repo: Sandbox): void {
  const { id } = repo.json("add", "ops", "Deploys stop on Fridays.");
  const folder = repo.exists("team notes") ? "team notes" : "../team notes";
  repo.write({ [`${folder}/audit.md`]: "Application logs are kept for 120 days.\r\n" });
  const before = repo.checkout();
  const { run } = repo.json("run", "triad", "--field", "ops");
  expect(repo.checkout()).toEqual(before);
  expect(repo.json("review", run.id).findings[0].kind).toBe("tension");
  expect(repo.json("diff", run.id).tensions.opened).toHaveLength(1);
  expect(repo.json("accept", run.id)).toMatchObject({ notes: [`${folder}/audit.md`], dropped: [] });
  repo.json("mv", "ops/audit", "ops/compliance");
  expect(repo.json("tensions").tensions).toHaveLength(1);
  expect(repo.json("check", "--staged").problems).toEqual([]);
  expect(repo.json("log", id).entries.length).toBeGreaterThan(0);
  expect(repo.json("run", "triad", "--field", "ops").dispatches.map(({ status }) => status)).toEqual(
    Array(3).fill("completed"),
  );
  expect(repo.git("status", "--porcelain")).toBe("");
  repo.git("fsck", "--strict");
}

it.each(Object.keys(KINDS))("does the whole job in %s", (kind) => workThrough(KINDS[kind]()));

it("signs the commits that it makes on the user's branch", (context) => {
  const repo = filled();
  const key = join(scratch(), "key");
  const made = repo.exec("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", key]).status === 0;
  context.skip(!made && !process.env.FIELDWORK_REQUIRE_TOOLS, "ssh-keygen is not installed");
  for (const setting of [
    ["gpg.format", "ssh"],
    ["user.signingKey", key],
    ["commit.gpgSign", "true"],
  ])
    repo.git("config", ...setting);
  const start = repo.git("rev-parse", "HEAD");
  workThrough(repo);
  const commits = repo.git("rev-list", "--first-parent", `${start}..`).split("\n");
  expect(commits).toHaveLength(4);
  for (const commit of commits) expect(repo.git("cat-file", "commit", commit)).toContain("gpgsig");
});

it("loses no acknowledged note when two people write at once and one command is killed", async () => {
  const repo = filled();
  const write = async (name: string) => {
    const ids = [];
    for (let n = 0; n < 20; n++) {
      const { child, ended } = repo.start("add", "ops", `${name} ${n}`, "--json");
      if (name === "unlucky" && n % 5 === 2) setTimeout(() => child.kill("SIGKILL"), 40 * n);
      const { status, stdout } = await ended;
      expect([0, null], stdout).toContain(status);
      if (status === 0) ids.push(JSON.parse(stdout).id);
    }
    return ids;
  };
  const ids = (await Promise.all([write("lucky"), write("unlucky")])).flat();
  expect(ids.length).toBeGreaterThanOrEqual(36);
  expect(repo.ids("ops", "--at", "HEAD")).toEqual(expect.arrayContaining(ids));
  repo.commit();
  expect(repo.ids("ops", "--at", "HEAD")).toEqual(expect.arrayContaining(ids));
});
