import { expect, it } from "vitest";
import { repository, workspace } from "../support/sandbox.ts";

const TRAVEL = "---\r\nowner: dana\r\n---\r\n# Travel\r\n\r\nFollow our expenses policy and the safety guide.\r\n";

function handbook() {
  const repo = repository().commit({
    "site/pages/staff/travel.md": TRAVEL,
    "site/pages/money (new)/claims.markdown": "---\nid: other\n---\n# Expenses policy\n\nKeep each receipt.\n",
    "site/pages/safety/README.md": "# Safety guide\n\nWear a helmet.\n",
  });
  repo.json("init");
  repo.json("mount", "site/pages", "--as", "docs");
  return repo;
}
const kindsOf = (repo, ...invocables: string[]): string[] =>
  repo.json("review", repo.json("run", ...invocables, "--field", "docs").run.id).findings.map(({ kind }) => kind);

it("turns accepted bindings into relative links in a mount, and changes no other byte", () => {
  const repo = handbook();
  expect(kindsOf(repo, "linker")).toEqual([]);
  expect(kindsOf(repo, "triad")).toEqual(["binding", "binding"]);
  expect(repo.run("review", "last").stdout).toContain("fieldwork run linker --field docs");
  repo.json("accept", "last");
  expect(kindsOf(repo, "linker")).toEqual(["fix", "fix"]);
  expect(repo.run("review", "last", "--markdown").stdout).not.toMatch(/outdated|no longer|drift/);
  expect(repo.run("review", "last").stdout).toMatch(/travel\.md:6\n +- Follow our .*\n +\+ Follow our /);
  repo.json("accept", "last");
  expect(repo.read("site/pages/staff/travel.md")).toBe(
    TRAVEL.replace("expenses policy", "[$&](../money%20%28new%29/claims.markdown)").replace(
      "safety guide",
      "[$&](../safety/README.md)",
    ),
  );
  expect(repo.json("show", "docs/staff/travel").placements.filter(({ kind }) => kind === "link")).toHaveLength(2);
  expect([kindsOf(repo, "triad", "linker"), repo.json("check").problems]).toEqual([[], []]);
});

it("links what the same run proposes, and nothing that was rejected", () => {
  const repo = handbook();
  expect(kindsOf(repo, "binder", "linker")).toEqual(["fix", "fix", "binding", "binding"]);
  repo.json("reject", "last");
  expect(kindsOf(repo, "binder", "linker")).toEqual([]);
});

it("does not propose a rejected link again, nor link a line that occurs twice", () => {
  const line = "Follow our expenses policy.\n";
  const repo = workspace({
    "fields/docs/claims.md": "# Expenses policy\n\nKeep each receipt.\n",
    "fields/docs/a.md": `# Trains\n\n${line}`,
    "fields/docs/b.md": `# Buses\n\n${line}\n${line}`,
  });
  for (const note of ["docs/a", "docs/b"]) repo.json("place", note, "docs/claims", "--relates", "--kind", "binding");
  expect(kindsOf(repo, "linker")).toEqual(["fix"]);
  repo.json("reject", "last");
  expect(kindsOf(repo, "linker")).toEqual([]);
});

const DISPUTED = {
  "fields/docs/a.md": "Audit logs are kept for 30 days.\n",
  "fields/docs/b.md": "Audit logs are kept for 90 days.\n",
};

it("binds no pair in tension, nor once that tension is rejected", () => {
  const repo = workspace(DISPUTED);
  expect(kindsOf(repo, "binder")).toEqual(["binding"]);
  expect(kindsOf(repo, "triad")).toEqual(["tension"]);
  repo.json("reject", "last");
  expect(kindsOf(repo, "triad")).toEqual([]);
});

it("waits for a slow sentinel, and goes on when one fails", () => {
  const tension = { id: "docs/a", placements: [{ scope_id: "docs/b", type: "relates", kind: "tension" }] };
  const slowly = (act: string): string => `await new Promise((done) => setTimeout(done, 1500)); ${act}`;
  const declaration = JSON.stringify({ declaration: { chunks: [tension] } });
  const slow = workspace(DISPUTED).invocable("sentinel", slowly(`await ask("apply", ${declaration});`));
  expect(kindsOf(slow, "binder", "sentinel")).toEqual(["tension"]);
  const failing = workspace(DISPUTED).invocable("sentinel", slowly("process.exit(1);"));
  expect(failing.exits(1, "run", "binder", "sentinel", "--field", "docs").dispatches[0].commits).toBe(1);
});

it("lets two dispatches wait for each other, and locates only what may be read", () => {
  const script = (other: string): string => `const { head } = (await ask("scope", { scopes: ["docs"] })).result;
    const { quiet } = (await ask("wait", { since: head, after: "${other}" })).result;
    const [own, far] = [await ask("locate", { ids: ["docs/a"] }), await ask("locate", { ids: ["hr/pay"] })];
    report([quiet, own.result.files, far.error.code]);`;
  const repo = workspace({ ...DISPUTED, "fields/hr/pay.md": "Secret.\n" });
  repo.invocable("one", script("two")).invocable("two", script("one")).json("run", "one", "two", "--field", "docs");
  expect(repo.reportOf("one")).toEqual([false, { "docs/a": "fields/docs/a.md" }, "BOUNDARY_VIOLATION"]);
});
