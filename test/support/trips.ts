import { type Sandbox, workspace } from "./sandbox.ts";

/** In two parts, so that this file does not itself look like a leak. */
export const TOKEN = ["ghp", "Zx81Qm4Lk7Rt2Vb9Nc5Hs3Jd6Fg0Pw8Ye1Ua"].join("_");

/** Saves one good note, and then sends a write that changes nothing, without end. */
export const RUNAWAY = `await apply({ id: "ops/found", body: { text: "Worth keeping." }, placements: [{ scope_id: "ops", type: "instance" }] });
  for (;;) await apply();`;

export const withNotes = (files = {}): Sandbox =>
  workspace({ "fields/ops/a.md": "Alpha.\n", "fields/ops/b.md": "Beta.\n", "fields/hr/c.md": "Gamma.\n", ...files });

/** A workspace with one genuine, open trip, of the invocable `loop` on `ops`. */
export function tripped(repo = withNotes()) {
  const { run, dispatches, trips } = repo.invocable("loop", RUNAWAY).exits(1, "run", "loop", "--field", "ops");
  return { repo, run, dispatches, trip: trips[0] };
}

/** Runs so many dispatches that do nothing, and returns what was decided about their parallelism. */
export function parallelism(repo: Sandbox, count: number, field = "ops") {
  if (!repo.exists("fields/invocables/idle.md"))
    repo.commit({ "fields/invocables/idle.md": "---\nexecutable: ['true']\n---\n" });
  return repo.json("run", ...Array(count).fill("idle"), "--field", field).run.decisions[0];
}

export const ledgerFiles = (repo: Sandbox): string[] =>
  repo.git("ls-tree", "-r", "--name-only", "fieldwork/ledger").split("\n");

/** Whether any commit that a ref reaches holds this text, in a file or a message. */
export const isCommitted = (repo: Sandbox, text: string): boolean =>
  repo.git("log", "--all", "-p", "--format=%B").includes(text);

/** Commits to a branch without checking it out. Null removes a file. */
export function commitTo(
  repo: Sandbox,
  branch: string,
  files: Record<string, string | null>,
  message = "Edit by hand",
): void {
  const data = (text: string) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const changes = Object.entries(files).map(([path, text]) =>
    text === null ? `D ${path}\n` : `M 100644 inline ${path}\n${data(text)}`,
  );
  const from = repo.exec("git", ["rev-parse", "--verify", "-q", branch]).stdout.trim();
  const ref = from ? repo.git("rev-parse", "--symbolic-full-name", branch) : `refs/heads/${branch}`;
  const stream = `commit ${ref}\ncommitter Tester <tester@example.com> now\n${data(message)}${from && `from ${from}\n`}${changes.join("")}`;
  const { status, stderr } = repo.exec("git", ["fast-import", "--quiet", "--date-format=now"], stream);
  if (status !== 0) throw new Error(stderr);
}
