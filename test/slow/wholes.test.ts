import { expect, it } from "vitest";
import { findingsIn } from "../support/findings.ts";
import { workspace } from "../support/sandbox.ts";

const findings = findingsIn("t");

/** Three crafts of one bakery, each in three notes, and two strangers. */
const BAKERY = {
  ...Object.fromEntries(
    ["sourdough starter flour", "oven steam crust", "delivery van route"].flatMap((craft, c) =>
      ["checks", "records", "plans"].map((verb, v) => [
        `fields/t/n${c}${v}.md`,
        `The bakery shift ${verb} the ${craft}. The ${craft} needs a baker.${v === 0 ? ` [[n${(c + 1) % 3}1]]` : ""}\n`,
      ]),
    ),
  ),
  "fields/t/chess.md": "Bishops move along diagonals.\n",
  "fields/t/tides.md": "Spring tides follow a full moon.\n",
};

it("composes notes into wholes, binds those, composes them in turn, and leaves every member intact", () => {
  const repo = workspace(BAKERY);
  const base = repo.git("rev-parse", "HEAD");
  const found = findings(repo, "composer");
  const wholes = found.filter(({ kind }) => kind === "whole").map(({ evidence }) => evidence.map(({ id }) => id));
  const [top = "", ...lower] = wholes.pop();
  expect(wholes.map((ids) => ids.slice(1).join(" ")).sort()).toEqual([
    "t/n00 t/n01 t/n02",
    "t/n10 t/n11 t/n12",
    "t/n20 t/n21 t/n22",
  ]);
  expect(lower).toEqual(wholes.map(([id]) => id).sort());
  expect(found.filter(({ why }) => why.startsWith("The wholes")).length).toBeGreaterThan(0);

  repo.json("reject", "last");
  expect(findings(repo, "composer")).toEqual([]);
  repo.json("accept", found[0].dispatch.replace(/-composer$/, ""));
  expect(repo.git("diff", "--diff-filter=a", "--name-only", base)).toBe("");
  expect(repo.ids(top, "--deep").filter((id) => /n\d\d$/.test(id))).toHaveLength(9);
  expect([findings(repo, "composer"), repo.json("check").problems]).toEqual([[], []]);

  repo.commit({
    "fields/t/n13.md": "The bakery shift cleans the oven steam crust. The oven steam crust needs a baker.\n",
  });
  const [joined, ...more] = findings(repo, "composer").filter(({ kind }) => kind === "whole");
  expect([joined.evidence.map(({ id }) => id), more]).toEqual([
    ["t/n13", wholes.find((ids) => ids.includes("t/n10"))[0]],
    [],
  ]);
});

it("takes neither the words that a whole field shares nor a passing mention for a subject", () => {
  const crafts = ["sourdough starter", "oven steam", "delivery van"];
  const notes = crafts.flatMap((craft, c) =>
    [0, 1, 2].map((v) => [
      `fields/t/n${c}${v}.md`,
      `# ${craft}\n\nThe bakery shift tends the ${craft}. The ${craft} needs a baker, an apron, a timer, a clean bench and w${c}${v}x.${c === 0 && v < 2 ? ` See the oven. [[n1${v}]]` : ""}\n`,
    ]),
  );
  const found = findings(workspace({ ...BAKERY, ...Object.fromEntries(notes) }), "composer");
  expect(found.filter(({ kind }) => kind === "whole").map(({ why }) => why.split(" ", 2).join(" "))).toEqual(
    Array(3).fill("3 notes"),
  );
  const [binding, ...more] = found.filter(({ why }) => why.startsWith("The wholes"));
  expect([binding.why, more]).toEqual([expect.stringMatching(/together: 2 pairs .* such as .*oven steam/), []]);
  expect(binding.evidence.map(({ file }) => file)).toEqual([undefined, undefined]);
});

it("makes no whole in a field with a contract", () => {
  const repo = workspace({ ...BAKERY, "fields/t/_index.md": "---\nspec: {ordered: true}\n---\n" });
  expect(new Set(findings(repo, "composer").map(({ kind }) => kind))).toEqual(new Set(["binding"]));
});

const filler = (subject: string) =>
  `The ${subject} is described here at some length, for [those](other.md) who care. `.repeat(2);
const LONG = `# Manual\n\n## Logs\n\nAudit logs are kept for 90 days. ${filler("pump")}\n\n---\n\n## More\n\n\n${filler("valve")}We retain audit logs for 12 months.\n\n`;

it("breaks a long note into parts that add up to it, follows its edits, and lets the triad read inside it", () => {
  const repo = workspace({
    "fields/t/_index.md": "---\npart_chars: 260\n---\n",
    "fields/t/manual.md": `\uFEFF${LONG.replaceAll("\n", "\r\n")}`,
    "fields/t/other.md": "Short.\n",
  });
  const joined = () =>
    repo
      .json("scope", "t/manual")
      .chunks.items.map(({ body }) => body.text)
      .join("");
  const before = repo.read("fields/t/manual.md");
  expect(findings(repo, "breaker").map(({ kind, summary }) => [kind, summary])).toEqual([
    ["break", "Break t/manual into 2 parts"],
  ]);
  repo.json("accept", "last");
  expect([joined(), repo.read("fields/t/manual.md")]).toEqual([LONG.slice(0, -1), before]);
  expect([findings(repo, "breaker"), repo.json("check").problems]).toEqual([[], []]);
  expect(findings(repo, "composer")).toEqual([]);
  expect(findingsIn("t/manual")(repo, "sentinel").map(({ kind }) => kind)).toEqual(["tension"]);

  repo.commit({ "fields/t/manual.md": `${LONG}## Last\n\n${filler("hose")}\n` });
  expect(findings(repo, "breaker").map(({ kind }) => kind)).toEqual(["break"]);
  repo.json("accept", "last");
  expect(joined()).toBe(repo.json("show", "t/manual").body.text);
  const broken = repo.git("rev-parse", "HEAD");
  for (const remove of [
    () => repo.json("rm", "t/manual"),
    () => repo.delete("fields/t/manual.md").commit().json("check", "--fix"),
  ]) {
    remove();
    expect(repo.json("search", "valve").items).toEqual([]);
    repo.git("reset", "-q", "--hard", broken);
  }
  repo.commit({ "fields/t/_index.md": "---\npart_chars: 450\n---\n" });
  expect(findings(repo, "breaker").map(({ why }) => why)).toEqual([expect.stringContaining("2 parts, in place of 3")]);
  repo.commit({ "fields/t/manual.md": "Now short.\n" });
  findings(repo, "breaker");
  expect(repo.ids("t/manual", "--at", "last")).toEqual([]);
  repo.commit({ "fields/t/_index.md": "---\npart_chars: many\n---\n" });
  expect(repo.exits(1, "run", "breaker", "--field", "t").dispatches[0].log).toContain("part_chars");
});

it("shows parts that say something else than their note, and a whole with cargo, as changes in full", () => {
  const repo = workspace({ "fields/t/a.md": "One. Two.\n" }).withProposer();
  const run = repo.propose(
    "t",
    { body: { text: "One. Three." }, placements: [{ scope_id: "t/a", type: "instance", kind: "part", seq: 1 }] },
    {
      body: { title: "W", cargo: 1 },
      placements: ["t", "core/whole"].map((scope_id) => ({ scope_id, type: "instance" })),
    },
  );
  expect(repo.json("review", run).findings.map(({ kind }) => kind)).toEqual(["change", "change"]);
});
