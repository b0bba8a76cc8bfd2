import { join } from "node:path";
import { expect, it } from "vitest";
import { startService } from "../../packages/models/src/testing/service.ts";
import { findingsIn } from "../support/findings.ts";
import { PROJECT, scratch, workspace } from "../support/sandbox.ts";

const findings = findingsIn("t");
const tensionsIn = (found) => found.filter(({ kind }) => kind === "tension");
const on = (dimension: string, text: string) => `---\ninstance: [core/${dimension}]\n---\n${text}\n`;

it("catches from three angles what pairs miss, counts intersections, and closes when the third passage goes", () => {
  const repo = workspace();
  repo.json("import", join(PROJECT, "examples/three-angles"), "--field", "t");
  expect(tensionsIn(findings(repo, "sentinel")).flatMap(({ evidence }) => evidence.map(({ id }) => id))).not.toContain(
    "t/privacy",
  );
  expect(repo.json("show", "t/privacy").intersections).toEqual({ dimensions: [], holds: 0, total: 0, items: [] });

  const found = findings(repo, "layers", "sentinel");
  expect(new Set(found.map(({ kind }) => kind))).toEqual(new Set(["tension", "layer"]));
  const [fact, triple, ...others] = tensionsIn(found).sort((a, b) => a.evidence.length - b.evidence.length);
  expect([fact.why, others]).toEqual([expect.stringContaining("material against pattern"), []]);
  expect(triple.why).toContain("material and pattern against purpose");
  expect(triple.evidence.map(({ id }) => id)).toEqual(["t/log-search", "t/privacy", "t/debug-logs"]);
  const met = found.flatMap(({ evidence }) => evidence.filter(({ as }) => as === "meets"));
  expect(met.map(({ id }) => id)).toContain("t/restores");
  for (const { file, quote } of [...triple.evidence, ...met]) expect(repo.read(file)).toContain(quote);

  repo.json("accept", "last");
  expect(repo.ids("t", "core/purpose")).toEqual(["t/log-search", "t/privacy"]);
  const held = (id: string) =>
    Object.fromEntries(repo.json("show", id).intersections.items.map((item) => [item.with, item.holds]));
  expect(held("t/privacy")).toEqual({ "t/debug-logs": false, "t/log-search": false, "t/metrics": true });
  expect(repo.run("intersections", "t").stdout).toMatch(
    /t\/privacy +purpose +holds at 1 of 3.*not that the note is true/s,
  );
  expect(findings(repo, "layers", "sentinel")).toEqual([]);

  repo.commit({ "fields/t/debug-logs.md": "Debug logs contain request ids.\n" });
  expect(repo.json("tensions").tensions).toHaveLength(1);
  expect(held("t/privacy")["t/log-search"]).toBe(true);
  const again = findings(repo, "layers", "sentinel");
  expect([tensionsIn(again), again.length > 0]).toEqual([[], true]);
  expect(repo.json("check", "--at", "last").problems).toEqual([]);
});

it("takes a person's placement as final, and names the dimensions of a tension that pairs find too", () => {
  const repo = workspace({
    "fields/t/a.md": on("material", "Backups are kept for 14 days."),
    "fields/t/b.md": on("pattern", "Backups are kept for 30 days."),
  });
  const found = findings(repo, "layers", "sentinel");
  expect(tensionsIn(found).map(({ why }) => why)).toEqual([expect.stringMatching(/material against pattern.*14 days/)]);
  expect(repo.ids("core/pattern", "--at", "last")).toEqual(["t/b"]);
});

it("marks a binding and an answer that do not hold from the third angle", () => {
  const repo = workspace({
    "fields/t/holds.md": "Crash reports contain email addresses.\n",
    "fields/t/kept.md": "Crash reports are kept for 400 days.\n",
    "fields/t/promise.md": "We promise to erase email addresses within 30 days.\n",
    "fields/t/choice.md": "We decided to use Redis for the job queue.\n",
    "fields/t/reason.md": "We use Redis for the job queue because the main database has no row locks.\n",
    "fields/t/fact.md": "The main database has row locks.\n",
  });
  expect(
    tensionsIn(findings(repo, "layers", "triad"))
      .map(({ why }) => why.split(")")[0])
      .sort(),
  ).toEqual([
    "This answer does not hold from a third angle (pattern against material",
    "This link does not hold from a third angle (material and pattern against purpose",
  ]);
});

it("uses three dimensions that the field names, and refuses any other number", () => {
  const repo = workspace({
    "fields/t/_index.md": "---\ndimensions:\n  cost: price, fee, budget\n  speed: fast, quick, delay\n  safety:\n---\n",
    "fields/t/safety.md": "Injury, hazard, helmet.\n",
    "fields/t/cheap.md": "To spare the budget, riders carry 30 parcels.\n",
    "fields/t/limit.md": "Riders carry at most 20 parcels, because more is a hazard.\n",
    "fields/t/other.md": "The canteen serves soup.\n",
  });
  const [tension, next] = findings(repo, "layers", "sentinel");
  expect([tension.why, next.why]).toEqual([
    expect.stringMatching(/cost against safety|safety against cost/),
    expect.stringMatching(/^Add the dimension/),
  ]);
  repo.json("accept", "last");
  expect([repo.ids("t/cost"), repo.ids("t/safety"), repo.ids("t/speed")]).toEqual([["t/cheap"], ["t/limit"], []]);
  expect(findings(repo, "layers", "sentinel")).toEqual([]);
  repo.commit({ "fields/t/_index.md": "---\ndimensions: [cost, speed]\n---\n" });
  expect(repo.exits(1, "run", "layers", "--field", "t").dispatches[0].log).toContain("three different dimensions");
});

it("lets a completion model sort the claims and judge an intersection", async () => {
  const { url } = await startService(({ raw }) =>
    raw.includes("Sort each claim")
      ? JSON.stringify({ dimensions: [raw.includes("We want") ? "purpose" : "material"] })
      : JSON.stringify({ why: "Stairs shut those guests out", conflict: raw.includes("another angle") }),
  );
  const repo = workspace({
    "fields/t/a.md": "Guests enter the concert hall by the stairs.\n",
    "fields/t/b.md": "We want guests in wheelchairs to enter the concert hall.\n",
  });
  Object.assign(repo.env, {
    FIELDWORK_MODEL: "openai:toy",
    OPENAI_BASE_URL: `${url}/v1`,
    HF_HUB_CACHE: scratch(),
    HF_HUB_OFFLINE: "1",
  });
  expect((await repo.start("run", "layers", "sentinel", "--field", "t").ended).status).toBe(0);
  expect(repo.json("tensions", "--at", "last").tensions.map(({ why }) => why)).toEqual([
    expect.stringContaining("(material against purpose). Stairs shut those guests out"),
  ]);
});
