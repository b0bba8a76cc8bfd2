import { appendFileSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { repository, type Sandbox, scratch } from "./sandbox.ts";

/** Every sentence has a figure that no other has, so its bytes can be followed through files, commits and remotes. */
export const marksIn = (text: string): string[] =>
  [...text.matchAll(/\b(7\d{4}) days|draft-(7\d{4})\b/g)].map(([, figure, name]) => figure ?? name);

const SUBJECTS = ["Audit logs", "Backups", "Invoices", "Crash dumps"];
const NAMES = ["a", "b", "c", "d", "e", "f", "g", "sub/h", "sub/i"];
export const pick = <T>(items: T[], at: number): T | undefined => items[at % items.length];

/** A person's clone and its remote, with what the person has chosen so far. */
export class Life {
  user: Sandbox;
  remote: Sandbox;
  library: Sandbox;
  /** What was typed, for the report of a failure. */
  story: string[] = [];
  /** Marks that an agent wrote, which are nobody's secret. */
  agents = new Set<string>();
  /** Marks that the person has chosen to publish. */
  published = new Set<string>();
  /** Each run with the marks of the notes that it worked on, which its accept may commit. */
  runs: { id: string; branch: string; reads: string[]; isAccepted?: boolean }[] = [];
  /** The files of the last `exec`. Faults lie where a person and an agent meet, so most steps choose among these. */
  contested: string[] = [];
  #count = 70000;

  constructor() {
    const notes = ["n/a", "n/b", "n/c", "n/d", "n/sub/h", "diary/a"].map((id) => [`fields/${id}.md`, this.sentence()]);
    this.library = repository().commit({ "shared.md": "Shared.\n" });
    this.user = repository().commit({
      "fieldwork.yaml": "format: 1\n",
      ".gitignore": "*.private.md\n",
      ...Object.fromEntries(notes),
    });
    const dir = join(scratch(), "remote.git");
    this.user.git("init", "-q", "--bare", dir);
    this.remote = this.user.at(dir);
    this.user.git("remote", "add", "origin", dir);
    this.user.git("push", "-q", "-u", "origin", "main");
    this.publish(this.inHistory("main"));
  }

  sentence(): string {
    const mark = ++this.#count;
    return `${pick(SUBJECTS, mark)} are kept for ${mark} days.\n`;
  }

  agentSentence(): string {
    const text = this.sentence();
    this.agents.add(marksIn(text)[0]);
    return text;
  }

  publish(marks: string[]): void {
    for (const mark of marks) this.published.add(mark);
  }

  /** One of a few names, so that people and agents often choose the same. */
  name(at: number, field = "n"): string {
    return `fields/${field}/${pick(NAMES, at)}.md`;
  }

  /** Any path for a note, there or not. */
  path(at: number): string {
    return (at % 4 && pick(this.contested, at >> 2)) || this.name(at);
  }

  freeName(at: number): string {
    const names = NAMES.map((_, next) => this.name(at + next));
    return names.find((name) => !this.user.exists(name)) ?? names[0];
  }

  /** A note that is on disk. */
  note(at: number): string | undefined {
    return this.user.exists(this.path(at)) ? this.path(at) : pick(this.notes(), at);
  }

  files(folder = ""): string[] {
    if (!this.user.exists(folder)) return [];
    return readdirSync(this.user.path(folder), { withFileTypes: true })
      .filter(({ name }) => name !== ".git")
      .flatMap((entry) => (entry.isDirectory() ? this.files(join(folder, entry.name)) : [join(folder, entry.name)]))
      .sort();
  }

  /** The notes of a folder, without the records that runs have generated. */
  notes(folder = "fields"): string[] {
    return this.files(folder).filter((file) => file.endsWith(".md") && !/\/_|^fields\/shared\//.test(file));
  }

  append(file: string, text = this.sentence()): void {
    this.story.push(`echo '${text.trim()}' >> ${file}`);
    mkdirSync(dirname(this.user.path(file)), { recursive: true });
    appendFileSync(this.user.path(file), text);
  }

  /** The person's own git, which may refuse. What it leaves half done is given up. */
  git(...args: string[]): boolean {
    const { status } = this.user.exec("git", args);
    this.story.push(`git ${args.join(" ")}  # ${status}`);
    if (status !== 0 && this.user.git("ls-files", "--unmerged")) this.git("reset", "-q", "--merge");
    return status === 0;
  }

  ownBranches(): string[] {
    const all = this.user.git("for-each-ref", "--format=%(refname:short)", "refs/heads").split("\n");
    return all.filter((name) => !name.startsWith("fieldwork/"));
  }

  inHistory(...revisions: string[]): string[] {
    return marksIn(this.user.git("log", "-p", "-m", "--format=%B", ...revisions, "--"));
  }

  /** Every object counts, whether or not a ref leads to it. */
  onRemote(): string[] {
    return marksIn(this.remote.git("cat-file", "--batch-all-objects", "--batch"));
  }

  /** The checkout as it stands. */
  look() {
    const disk = Object.fromEntries(this.files().map((file) => [file, readFileSync(this.user.path(file), "utf8")]));
    const notes = this.notes().map((file) => disk[file]);
    return {
      disk,
      inNotes: marksIn(notes.join("\n")).sort(),
      onDisk: marksIn(Object.values(disk).join("\n")),
      staged: marksIn(this.user.exec("git", ["grep", "--cached", "-h", "days"]).stdout),
      committed: this.inHistory("HEAD"),
      head: this.user.git("rev-parse", "HEAD"),
      submodules: this.user.git("ls-tree", "-r", "HEAD").match(/^160000 .*/gm),
    };
  }

  /** The marks of these notes that a run may see: not those of ignored files, nor edits hidden from git. */
  visibleIn(files: string[]): string[] {
    const listed = this.user.git("ls-files", "-v", "--cached", "--others", "--exclude-standard").split("\n");
    return files.flatMap((file) => {
      const tag = listed.find((line) => line.slice(2) === file)?.[0];
      const committed = this.user.exec("git", ["show", `HEAD:${file}`]).stdout;
      const isOnDisk = /[H?]/.test(tag ?? "") && statSync(this.user.path(file), { throwIfNoEntry: false });
      return marksIn(`${tag ? file : ""}\n${committed}\n${isOnDisk ? this.user.read(file) : ""}`);
    });
  }

  /** A folder to import: another repository, with a note that it ignores. Returns the mark of the note that it shares. */
  vault(): { dir: string; shared: string[] } {
    const text = this.sentence();
    const vault = repository().write({ "open.md": text, "private/diary.md": this.sentence() });
    writeFileSync(vault.path(".gitignore"), "private/\n");
    return { dir: vault.dir, shared: marksIn(text) };
  }
}

type Step = (life: Life, a: number, b: number) => unknown;
const withNote =
  (act: (life: Life, file: string, b: number) => unknown): Step =>
  (life, a, b) => {
    const file = life.note(a);
    if (file) act(life, file, b);
  };
const isUnpushed = (life: Life) => life.user.git("rev-list", "-1", "HEAD", "--not", "--remotes=origin") !== "";

/** What people do with an editor and git. */
export const HABITS: Record<string, Step> = {
  draft: (life, a, b) => life.append(b % 3 ? life.path(a) : life.name(a, "diary")),
  namedDraft(life, a) {
    const text = life.sentence();
    life.append(`fields/${pick(["n", "diary"], a)}/draft-${marksIn(text)[0]}.md`, text);
  },
  edit: withNote((life, file) => life.append(file)),
  link: withNote((life, file, b) => life.append(file, `See [[${life.name(b).slice(7, -3)}]].\n`)),
  ignore(life, a, b) {
    const file = b % 3 ? life.path(a) : life.name(a).replace(".md", ".private.md");
    life.append(".git/info/exclude", `/${file}\n`);
    life.append(file);
  },
  hide: withNote((life, file, b) => {
    if (life.git("update-index", b % 2 ? "--assume-unchanged" : "--skip-worktree", file)) life.append(file);
  }),
  stage: withNote((life, file, b) => {
    const before = life.user.read(file);
    life.append(file);
    life.git("add", file);
    if (b % 2) return;
    life.story.push(`# ${file} loses that line on disk`);
    life.user.write({ [file]: before });
  }),
  commit: (life) => life.git("add", "-A") && life.git("commit", "-qm", "Work"),
  commitOne: withNote((life, file) => {
    life.append(file);
    life.git("add", file) && life.git("commit", "-qm", "Edit", "--", file);
  }),
  blunder(life) {
    life.append("dump.txt");
    life.git("add", "dump.txt") && life.git("commit", "-qm", "Oops", "--", "dump.txt");
  },
  reset: (life, a) => isUnpushed(life) && life.git("reset", "-q", pick(["--hard", "--hard", "--mixed"], a), "HEAD~"),
  amend(life) {
    if (!isUnpushed(life) || !life.git("rm", "-qf", "dump.txt")) return;
    life.git("commit", "-q", "--amend", "--allow-empty", "-m", "Better", "--", "dump.txt");
  },
  delete: withNote((life, file, b) => life.git("rm", "-qf", file) && b % 2 && life.git("commit", "-qm", "Remove")),
  discard: withNote((life, file) => life.git("checkout", "-q", "HEAD", "--", file) || life.git("clean", "-qf", file)),
  rename: withNote((life, file, b) => life.git("mv", file, life.freeName(b)) && life.git("commit", "-qm", "Rename")),
  branch(life, a) {
    if (life.git("switch", "-qc", "topic") || !life.git("switch", "-q", "main")) return;
    if (a % 2 && life.git("merge", "-q", "--squash", "topic")) life.git("commit", "-qm", "Squash");
    life.git("branch", "-qD", "topic");
  },
  submodule(life) {
    const add = ["-c", "protocol.file.allow=always", "submodule", "-q", "add", life.library.dir, "fields/shared"];
    if (!life.user.exists(".gitmodules") && life.git(...add)) life.git("commit", "-qm", "Add a submodule");
  },
  squashRun(life, a) {
    const run = pick(life.runs, a);
    if (run && life.git("merge", "-q", "--squash", run.branch)) life.git("commit", "-qm", "Squash a run");
  },
  deleteRunBranches(life) {
    const merged = life.user.git("branch", "--format=%(refname:short)", "--merged", "HEAD", "--list", "fieldwork/*");
    if (merged) life.git("branch", "-qd", ...merged.split("\n"));
  },
  push(life) {
    life.publish(life.inHistory("HEAD"));
    life.git("push", "-q", "origin", "HEAD");
  },
  pushAll(life) {
    life.publish(life.inHistory(...life.ownBranches()));
    life.git("push", "-q", "--all", "origin");
  },
  gc: (life) => life.git("gc", "-q", "--prune=now"),
};
