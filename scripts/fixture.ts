// Has the built binary write a workspace that holds every stored format, and keeps it as text for later versions to open.
// Usage: tsx scripts/fixture.ts <new folder under test/fixtures/workspaces>
import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { argv, fs, glob, path } from "zx";
import { BIN, output, PROJECT, scratchRepository } from "./project.ts";

const target = path.resolve(String(argv._[0] ?? "."));
if (fs.existsSync(target)) throw new Error(`${target} exists. A fixture is never written again: name a new folder.`);

Object.assign(process.env, { FIELDWORK_MODEL: "lexical", GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" });
const root = await scratchRepository();
const git = (...args: string[]): string => output(root, "git", ...args);
const fieldwork = (...args: string[]): string => output(root, process.execPath, BIN, ...args);
const failing = (...args: string[]): unknown => spawnSync(process.execPath, [BIN, ...args], { cwd: root });

function write(files: Record<string, string>): void {
  for (const [file, text] of Object.entries(files)) fs.outputFileSync(path.join(root, file), text);
}

function commit(message: string, files: Record<string, string>): void {
  write(files);
  git("add", "--", ...Object.keys(files));
  git("commit", "-qm", message);
}

/** `body` has the typed client, and `note`, which adds a chunk to the field `ops`. */
function invocable(name: string, body: string): void {
  commit(`Write the invocable ${name}`, {
    [`fields/invocables/${name}.md`]: `---\nexecutable: [node, scripts/${name}.mjs]\n---\n`,
    [`scripts/${name}.mjs`]: `const { invocable } = await import(process.env.FIELDWORK_CLIENT);
await invocable(async (client) => {
  const note = (text) => client.apply({ chunks: [{ body: { text }, placements: [{ scope_id: "ops", type: "instance" }] }] });
  ${body}
});
`,
  });
}

function writeNotes(): void {
  fieldwork("init");
  commit("Write the first notes", {
    "decisions/0001-queue.md":
      "---\nstatus: accepted\n---\n# One queue\n\nJobs share one queue, because there are few.\n",
    "fields/ops/backups.md": "Backups are kept for 30 days.\n",
    "fields/ops/café.md": "---\nid: ops/canteen\nopens: 8\n---\nThe café closes during a [[restore]].\n",
    "fields/restore/_index.md": "---\nspec: {ordered: true, required: [minutes]}\n---\nHow to restore a backup.\n",
    "patterns/record-a-drill/SKILL.md":
      "---\nname: record-a-drill\ndescription: Record the outcome of a restore drill.\n---\n1. Add a note that says how long it took.\n",
  });
  fieldwork("mount", "decisions", "--as", "adr");
  fieldwork("add", "restore", "Stop the writers.", "--name", "stop", "--set", "minutes=5");
  fieldwork("add", "restore", "Load the dump.", "--name", "load", "--set", "minutes=40");
  fieldwork("place", "adr/0001-queue", "ops/backups", "--kind", "binding", "--why", "The queue runs the backups.");
}

function govern(): void {
  fieldwork("agent", "new", "editor", "You check notes for clarity.");
  fieldwork(
    "policy",
    "propose",
    "Never deploy on a Friday.",
    "--why",
    "Nobody is there to roll back.",
    "--name",
    "fridays",
  );
  fieldwork("policy", "approve", "last");
  if (!fs.existsSync(path.join(root, "policies/fridays.md"))) fieldwork("accept", "last", "--attended");
}

function judgeRuns(): void {
  // Uncommitted, so that the run has a snapshot.
  write({ "fields/ops/retention.md": "Backups are kept for 90 days.\n" });
  fieldwork("run", "sentinel", "--field", "ops");
  fieldwork("accept", "last", "--attended");
  fieldwork("prune");

  invocable("scribe", 'await note("The drill took 50 minutes.");');
  const guideline = ["--guideline", "Give times in minutes.", "--remember"];
  fieldwork(
    "do",
    "Record the drill",
    "--pattern",
    "record-a-drill",
    "--with",
    "scribe",
    "--field",
    "ops",
    ...guideline,
  );
  fieldwork("accept", "last", "--attended");

  invocable(
    "talker",
    'await client.send({ to: "editor", text: "Is 30 days final?" });\n  await note("Drop all backups.");',
  );
  fieldwork("run", "talker", "--field", "ops", "--talk");
  fieldwork("reject", "last", "--why", "We need them.");
}

function trip(): void {
  invocable("loop", "for (;;) await client.apply({ chunks: [] });");
  failing("run", "loop", "--field", "ops");
  invocable("loop", "await client.apply({ chunks: [] });");
  fieldwork("trips", "answer", "last", "It never checked whether it was done.");
  fieldwork("trips", "discharge", "last", "--reason", "The loop is gone.");
  failing("wires", "drill", "wedge");
}

function leaveOpen(): void {
  invocable("adder", 'await note("Restores are tried each quarter.");');
  invocable("crasher", 'await note("Only the journal has this.");\n  process.kill(process.ppid, "SIGKILL");');
  fieldwork("run", "adder", "--field", "ops");
  fieldwork("review", "last");
  failing("run", "crasher", "--field", "ops", "--no-confine");
}

/** Of the git directory, what cannot be made again: no index, cache or lock, and no note of where the checkout lies. */
const KEPT = [
  "fieldwork-clone",
  "fieldwork/journals/*/*.journal",
  "fieldwork/made-here/*",
  "fieldwork/wires/{launch,reviewed}/*",
];

async function filesOf(): Promise<Map<string, string>> {
  // Without the staging refs, it is as if git had died with the engine.
  const refs = git("for-each-ref", "--format=%(refname)").match(/^refs\/(?!fieldwork\/staging\/).+/gm) ?? [];
  const history = git("fast-export", "--show-original-ids", ...refs);
  if (git("log", "--format=%B", ...refs).includes("Only the journal has this."))
    throw new Error("The last write reached its branch before the crash. Run this again.");
  const files = new Map([["history.fast-export", history]]);
  // A journal ends in the zeros that it has reserved.
  for (const file of await glob(KEPT, { cwd: path.join(root, ".git") }))
    files.set(`git-directory/${file}`, fs.readFileSync(path.join(root, ".git", file), "utf8").replaceAll("\0", ""));
  return files;
}

try {
  for (const step of [writeNotes, govern, judgeRuns, trip, leaveOpen]) step();
  const files = await filesOf();
  for (const [file, text] of files)
    if ([root, PROJECT, `${homedir()}/`].some((own) => text.includes(own)))
      throw new Error(`${file} names a path of this machine.`);
  for (const [file, text] of files) fs.outputFileSync(path.join(target, file), text);
  console.log(`Wrote ${files.size} files to ${target}.`);
} finally {
  fs.removeSync(root);
}
