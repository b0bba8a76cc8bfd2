import fc from "fast-check";
import { expect, it } from "vitest";
import { HABITS, Life, marksIn, pick } from "../support/git-life.ts";
import { slowCases } from "../support/properties.ts";

const without = (marks: string[], ...others: Iterable<string>[]) =>
  [...new Set(marks)].filter((mark) => others.every((other) => ![...other].includes(mark)));
const idOf = (file: string) => file.slice("fields/".length, -".md".length);

/**
 * Runs one of our commands, and holds it to what all of them promise. `commits` are the marks that the person asks it to
 * commit, and only a command that `removes` may take text from the notes.
 */
function command(life: Life, args: string[], { commits = [] as string[], removes = false } = {}) {
  const before = life.look();
  const { status, stdout, stderr } = life.user.run("--json", ...args);
  const result = JSON.parse(stdout);
  life.story.push(`fieldwork ${args.join(" ")}  # ${status} ${result.error?.message ?? result.run?.id ?? ""}`);
  const after = life.look();

  expect(result.error?.code ?? "", `a crash: ${stdout}${stderr}`).not.toMatch(/INTERNAL|GIT_FAILED/);
  if (result.error) expect(after, "a refusal changed something").toEqual(before);
  expect(without(after.committed, before.committed, life.agents, commits), "committed unasked").toEqual([]);
  expect(without(before.inNotes, after.inNotes, life.agents, removes ? after.committed : []), "lost").toEqual([]);
  expect(without(before.staged, after.staged, after.onDisk, after.committed), "lost from the index").toEqual([]);
  expect(after.submodules, "the submodules").toEqual(before.submodules);
  return { result, before, after };
}

function run(life: Life, args: string[], files: string[]) {
  const reads = life.visibleIn(files);
  const { result, before, after } = command(life, args);
  expect(after, "a run touched the checkout").toEqual(before);
  if (result.run) life.runs.push({ ...result.run, reads });
}

/** An agent that adds text and moves it about, and never throws any away. So no part of its work may lose any. */
function exec(life: Life, a: number, b: number) {
  const [from = life.name(a), to = life.name(b)] = [a, a + 1 + (b % 3)].map((at) => pick(life.notes("fields/n"), at));
  const [fresh, line] = [life.name(b), life.agentSentence().trim()];
  const [script, ...files] = pick(
    [
      [`echo '${line}' >> ${from}`, from],
      [`echo '${line}' >> ${fresh}`, fresh],
      [`[ ${from} != ${to} ] && cat ${from} >> ${to} && rm ${from}`, from, to],
      [`[ ! -e ${fresh} ] && mv ${from} ${fresh}`, from],
      [`[ ! -e ${fresh} ] && tail -1 ${from} > ${fresh} && sed '$d' ${from} > rest && mv rest ${from}`, from],
      [`[ ! -e ${fresh} ] && mv ${from} ${fresh} && echo '${line}' >> ${to}`, from, to],
    ],
    a + b,
  );
  const whole = `[ -e ${from} ] && mkdir -p fields/n/sub && ${script}; true`;
  run(life, ["exec", "--field", "n", "--", "sh", "-c", whole], files);
}

const withRun = (act) => (life: Life, a: number, b: number) => {
  const chosen = life.runs.at(a % 3 ? -1 : a % life.runs.length);
  if (chosen) act(life, chosen, b);
};

const COMMANDS = {
  exec,
  triad: (life) => run(life, ["run", "triad", "--field", "n"], life.notes("fields/n")),
  accept: withRun((life, { id, reads }, b) => {
    const options = pick([[], [], [], ["--mine", "."], ["--without", "1"], ["--without", "2"]], b);
    command(life, ["accept", id, "--attended", ...options], { commits: reads });
  }),
  reject: withRun((life, { id }) => command(life, ["reject", id])),
  revert: withRun((life, { id }) => command(life, ["revert", id])),
  pr: withRun((life, { id }) => {
    // Opening a request publishes the commits that it stands on, while they are still on a branch of the person's.
    const { result } = command(life, ["pr", id]);
    if (!result.error) life.publish(life.inHistory(...life.ownBranches()));
  }),
  sync: (life) => command(life, ["sync"]),
  prune: (life) => command(life, ["prune"]),
  add(life, a, b) {
    const text = life.sentence();
    command(life, ["add", pick(["n", "n", "shared"], b), text, "--name", pick([..."abcdefg"], a)], {
      commits: marksIn(text),
    });
  },
  mv(life, a, b) {
    const note = idOf(pick(life.notes(), a) ?? life.name(a));
    const ends =
      b % 4
        ? [note, idOf(life.name(b))]
        : pick(
            [
              ["n/sub", "n/part"],
              ["n/part", "n/sub"],
            ],
            a,
          );
    const { before, after } = command(life, ["mv", ...ends], { commits: marksIn(note) });
    expect(after.inNotes, "a move made or lost a copy").toEqual(before.inNotes);
  },
  rm: (life, a) => command(life, ["rm", idOf(pick(life.notes(), a) ?? life.name(a))], { removes: true }),
  import(life, a) {
    const { dir, shared } = life.vault();
    command(life, ["import", dir, "--field", pick(["n", "shared", "diary"], a)], { commits: shared });
  },
  fix: (life) => command(life, ["check", "--fix"]),
};

const WEIGHTS = { exec: 8, accept: 7, sync: 3, triad: 2, revert: 2, mv: 2, reset: 2, draft: 2, commitOne: 2 };
const STEPS = { ...HABITS, ...COMMANDS };
const step = fc.tuple(
  fc.constantFrom(...Object.keys(STEPS).flatMap((name) => Array(WEIGHTS[name] ?? 1).fill(name))),
  fc.nat(999),
  fc.nat(999),
);

it("publishes nothing unasked and loses nothing, whatever a person does with git in between", () => {
  fc.assert(
    fc.property(fc.boolean(), fc.array(step, { minLength: 30, maxLength: 30 }), (hasHooks, steps) => {
      const life = new Life();
      try {
        if (hasHooks) command(life, ["hooks", "install"]);
        for (const [name, a, b] of steps) {
          STEPS[name](life, a, b);
          expect(without(life.onRemote(), life.published, life.agents), "published unasked").toEqual([]);
        }
      } catch (cause) {
        throw new Error(`${cause.message}\n\n${life.story.join("\n")}`, { cause });
      }
    }),
    { ...slowCases(4), unbiased: true },
  );
}, 0);
