import { expect, it } from "vitest";
import { planted } from "../../scripts/thinking/planted.ts";
import { findingsIn } from "../support/findings.ts";
import { workspace } from "../support/sandbox.ts";

const findings = findingsIn("ops");

it("finds planted roles, and their archetype can be dispatched once it is accepted, and not before", () => {
  const { files, incidents, runbooks } = planted(1);
  const repo = workspace(files);
  const [first, second, archetype, ...more] = findings(repo, "emergence");
  const membersOf = ({ evidence }) =>
    evidence
      .slice(1)
      .map(({ id }) => id)
      .sort();
  expect([membersOf(first), membersOf(second), more]).toEqual([incidents.toSorted(), runbooks.toSorted(), []]);
  expect(archetype).toMatchObject({ kind: "archetype", needs: [1, 2], why: expect.stringContaining("12 of the 12") });
  const { id, file } = archetype.evidence[0];
  const name = id.slice("ops/".length);
  expect(repo.exits(2, "run", name, "--field", "ops").error.code).toBe("NOT_FOUND");

  repo.json("accept", "last");
  expect(repo.read(file)).not.toContain("executable");
  expect([findings(repo, "emergence"), findings(repo, name)]).toEqual([[], []]);
  repo.commit({
    "fields/ops/new.md": "The mailer outage paged alarm customers minutes.\n",
    "fields/ops/odd.md": "The elevator outage paged alarm customers minutes.\n",
  });
  const enacted = findings(repo, name);
  const mailer = runbooks.find((runbook) => repo.read(`fields/${runbook}.md`).includes("mailer"));
  expect(enacted.map(({ summary }) => summary).sort()).toEqual([
    expect.stringMatching(/^Ask: Which note of the type “\w+” goes with “odd”\?$/),
    `Place ops/new in ${first.evidence[0].id}`,
    `Place ops/odd in ${first.evidence[0].id}`,
    `Relate ops/new to ${mailer}`,
  ]);
  repo.json("accept", "last");
  expect([findings(repo, name), findings(repo, "emergence"), repo.json("check").problems]).toEqual([[], [], []]);

  repo.commit({ [file]: repo.read(file).replace("enacts:\n", "enacts:\n  executable: [node, x.mjs]\n") });
  expect(repo.exits(3, "run", name, "--field", "ops").error).toMatchObject({
    file,
    message: expect.stringContaining("executable"),
  });
});

it.for(["texts", "links", "words"] as const)("proposes nothing when the %s are shuffled", (shuffle) => {
  for (const seed of [1, 2]) expect(findings(workspace(planted(seed, shuffle).files), "emergence")).toEqual([]);
});

it("finds a kind that is cited, and asks about a new one of it that nothing links to", () => {
  const term = (name: string) => `---\nkind: term\n---\n# ${name}\n\n## Definition\n\nThe ${name} of a parcel.\n`;
  const terms = ["weight", "route", "label", "owner", "price"];
  const repo = workspace(
    Object.fromEntries([
      ...terms.map((name) => [`fields/ops/${name}.md`, term(name)]),
      ...Array.from({ length: 25 }, (_, at) => [`fields/ops/n${at}.md`, `See w${at}x. [[${terms[at % 5]}]]\n`]),
    ]),
  );
  expect(findings(repo, "emergence")[1].why).toContain("5 of the 5 notes of the type “term” are linked from many");
  repo.json("accept", "last");
  repo.commit({ "fields/ops/size.md": term("size") });
  expect(findings(repo, "enact-term-keeper").map(({ summary }) => summary)).toEqual([
    "Ask: Which notes should link to “size”?",
    "Place ops/size in ops/type-term",
  ]);
});

it("finds a kind that gathers, and takes a subject that links to itself for no role", () => {
  const topics = Array.from({ length: 20 }, (_, at) => {
    const subject = at % 2 === 0 ? "rivers flood" : "comets orbit";
    return [`fields/ops/n${at}.md`, `The ${subject} w${at}x. [[n${(at + 2) % 20}]]\n`];
  });
  const repo = workspace(Object.fromEntries(topics));
  expect(findings(repo, "emergence")).toEqual([]);
  const links = (week: number) => [0, 1, 2, 3].map((at) => `[[n${4 * week + at}]]`).join(" ");
  repo.commit(
    Object.fromEntries(
      [0, 1, 2, 3, 4].map((week) => [`fields/ops/d${week}.md`, `# Digest\n\nWorth reading: ${links(week)}\n`]),
    ),
  );
  expect(findings(repo, "emergence").map(({ summary }) => summary)).toEqual([
    "Make the type ops/type-digest of 5 members",
    "Propose the archetype ops/enact-digest-keeper",
  ]);
  repo.json("reject", "last");
  expect(findings(repo, "emergence")).toEqual([]);
});
