import fc from "fast-check";
import { expect, it } from "vitest";
import { HABITS, Life, marksIn, pick } from "../../support/git-life.ts";
import { slowCases } from "../../support/properties.ts";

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
  const [fresh, line] = [b % 5 ? life.freeName(b) : life.name(b), life.agentSentence().trim()];
  life.contested = [from, to, fresh];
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

/** Mostly the latest run that is accepted or not, as wanted, and now and then any. */
const withRun = (act, isAccepted?: true) => (life: Life, a: number, b: number) => {
  const chosen = a % 4 ? life.runs.findLast((each) => each.isAccepted === isAccepted) : pick(life.runs, a >> 2);
  if (chosen) act(life, chosen, b);
};

const COMMANDS = {
  exec,
  triad: (life) => run(life, ["run", "triad", "--field", "n"], life.notes("fields/n")),
  accept: withRun((life, chosen, b) => {
    const options = pick([[], [], [], ["--mine", "."], ["--mine", "."], ["--without", "1"], ["--without", "2"]], b);
    const { result } = command(life, ["accept", chosen.id, "--attended", ...options], { commits: chosen.reads });
    if (!result.error) chosen.isAccepted = true;
  }),
  reject: withRun((life, { id }) => command(life, ["reject", id])),
  revert: withRun((life, { id }, b) => command(life, ["revert", id, ...(b % 2 ? ["--mine", "."] : [])]), true),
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
    const note = idOf(life.note(a) ?? life.name(a));
    const ends =
      b % 4
        ? [note, idOf(life.freeName(b))]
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
  rm: (life, a) => command(life, ["rm", idOf(life.note(a) ?? life.name(a))], { removes: true }),
  import(life, a) {
    const { dir, shared } = life.vault();
    command(life, ["import", dir, "--field", pick(["n", "shared", "diary"], a)], { commits: shared });
  },
  fix: (life) => command(life, ["check", "--fix"]),
};

const STEPS = { ...HABITS, ...COMMANDS };
const step = (...names: string[]) => fc.tuple(fc.constantFrom(...names), fc.nat(999), fc.nat(999));
const anything = fc.array(step(...Object.keys(STEPS), ...Object.keys(HABITS)), { maxLength: 3 });
const one = (...names: string[]) => step(...names).map((each) => [each]);
/** A run, a verdict and perhaps its undoing, with anything at all in between. */
const episode = fc.tuple(
  anything,
  one("exec", "exec", "exec", "exec", "triad"),
  anything,
  one("accept", "accept", "accept", "accept", "reject", "pr"),
  anything,
  one("revert", "revert", "sync", "sync", "pushAll"),
);
const steps = fc.array(episode, { minLength: 4, maxLength: 4 }).map((episodes) => episodes.flat(2));

it("publishes nothing unasked and loses nothing, whatever a person does with git in between", () => {
  fc.assert(
    fc.property(fc.boolean(), steps, (hasHooks, steps) => {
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
