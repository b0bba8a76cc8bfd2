import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { expect, it, onTestFinished, vi } from "vitest";
import { connect } from "../support/mcp.ts";
import { repository, type Sandbox, scratch, workspace } from "../support/sandbox.ts";

const NOTES = {
  "fields/n/leave.md": "# Time off\n\nEverybody gets 25 vacation days.\n",
  "fields/n/laptops.md": "# Hardware\n\nLaptops are replaced every third year.\n",
  "fields/hr/holidays.md": "# Public holidays\n\nThe office closes on public holidays.\n",
};
const QUESTION = "how long may I go on holiday?";
const COMPUTER = "when is my computer due for renewal?";

// The background process has the lowest priority, so on a busy machine it may take long.
const SLOW = { timeout: 300_000 };

function local(repo: Sandbox): Sandbox {
  repo.env.FIELDWORK_MODEL = "local";
  return repo;
}

const ids = ({ items }) => items.map(({ id }) => id);

it(
  "ranks by words at once, by meaning when the notes are embedded, and embeds only what has changed",
  SLOW,
  async ({ skip }) => {
    const isFetched = local(workspace(NOTES)).run("embed").status === 0;
    skip(!isFetched && !process.env.FIELDWORK_REQUIRE_MODELS, "The weights cannot be had.");
    const repo = local(workspace(NOTES));
    expect(repo.json("search", COMPUTER)).toEqual({
      items: [],
      ranked_by: "words",
      notice: expect.stringContaining("in the background"),
    });
    const answer = await vi.waitFor(
      () => {
        const result = repo.json("search", COMPUTER);
        expect(result.ranked_by).toBe("words and meaning");
        return result;
      },
      { timeout: 200_000, interval: 300 },
    );
    expect([ids(answer), answer.notice]).toEqual([["n/laptops"], undefined]);
    expect([ids(repo.json("search", "zebra")), repo.json("prime", COMPUTER).notes]).toEqual([[], ["n/laptops"]]);

    // The server loads the model unasked, and must still end when its client leaves at once.
    await (await connect(repo)).close();
    const { call } = await connect(repo, "--field", "n");
    expect(ids(await call("search", { query: QUESTION }))).toEqual(["n/leave"]);
    const { id } = await call("add", { field: "n", text: "Holiday requests go to Kim." });
    expect(ids(await call("search", { query: "who takes holiday requests?" }))[0]).toBe(id);

    repo.write({ "fields/n/laptops.md": "# Kitchen\n\nThe dishwasher runs at noon.\n" });
    expect(repo.json("embed")).toEqual({ notes: 3, embedded: 1 });
    expect(ids(repo.json("search", COMPUTER))).toEqual([]);
    const file = readdirSync(repo.path(".git/fieldwork")).find((name) => name.endsWith(".vectors"));
    writeFileSync(repo.path(`.git/fieldwork/${file}`), "damaged\n");
    expect(repo.json("embed")).toEqual({ notes: 3, embedded: 3 });
  },
);

it("never waits for a download, says why one failed, and does not try it at each search", SLOW, async () => {
  const waiting = [];
  const hub = createServer((_, response) => waiting.push(response)).listen(0, "127.0.0.1");
  onTestFinished(() => void hub.close().closeAllConnections());
  await once(hub, "listening");
  const repo = local(repository().commit({ "leave.md": NOTES["fields/n/leave.md"] }));
  Object.assign(repo.env, {
    HF_ENDPOINT: `http://127.0.0.1:${hub.address().port}`,
    HF_HUB_CACHE: scratch(),
    NO_PROXY: "127.0.0.1",
    no_proxy: "127.0.0.1",
  });
  const search = async () => JSON.parse((await repo.start("--json", "search", "how many vacation days?").ended).stdout);
  expect(ids(await search())).toEqual(["prose/leave"]);
  await vi.waitFor(() => expect(waiting).toHaveLength(1), 100_000);
  expect((await search()).notice).toContain("in the background");
  waiting[0].writeHead(404).end();
  await vi.waitFor(async () => expect((await search()).notice).toMatch(/404.*`fieldwork embed` tries again/s), 100_000);
  expect([ids(await search()), waiting.length]).toEqual([["prose/leave"], 1]);
});
