import { readFileSync, truncateSync } from "node:fs";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { LIMITS } from "@fieldwork/core";
import { expect, it, onTestFinished } from "vitest";
import { eventually, serve } from "../support/canvas.ts";
import { Capped } from "../support/capped.ts";
import { PROJECT } from "../support/sandbox.ts";

const filled = (unit: string, size: number) => unit.repeat(Math.floor(size / unit.length));
const nested = (levels: number) => "[".repeat(levels) + "]".repeat(levels);
const front = (yaml: string) => `---\n${yaml}\n---\n`;
const linesOf = (text: string) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

it("states every limit, with its value, on the page of configuration", () => {
  const rows = readFileSync(join(PROJECT, "docs/configuration.md"), "utf8").matchAll(
    /\| ([\d,]+)(?: (KB|MB))? \| `(\w+)` \|$/gm,
  );
  const stated = [...rows].map(([, amount, unit, name]) => [
    name,
    Number(amount.replaceAll(",", "")) * ({ KB: 2 ** 10, MB: 2 ** 20 }[unit] ?? 1),
  ]);
  expect(stated.sort()).toEqual(Object.entries(LIMITS).sort());
});

it("reads notes just within the limits", () => {
  const keys = Array.from({ length: 20_000 }, (_, n) => `k${n}: 1`).join("\n");
  const repo = new Capped({
    "fields/ops/one-line.md": `${filled("Words. ", LIMITS.fileBytes - 20)}[[a]]`,
    "fields/ops/blank.md": `---\n${filled("\n", 2 ** 20)}Text.`,
    "fields/ops/links.md": "[[a]]\n".repeat(LIMITS.links),
    "fields/ops/keys.md": front(`relates: a\n${keys}\nrest: `.padEnd(LIMITS.frontMatterChars - 1, "x")),
    "fields/ops/nested.md": front(`relates: a\nk: ${nested(LIMITS.nesting)}`),
  });
  const { chunks, unreadable } = repo.json("scope", "ops/a", "--limit", "0");
  expect([chunks.in_scope, unreadable]).toEqual([4, undefined]);
});

it("names each file that is past a limit, and reads the others", () => {
  const laughs = [..."bcdefghi"].map((key, at) => `${key}: &${key} [${Array(9).fill(`*${"abcdefgh"[at]}`)}]`);
  const past = {
    "aliases.md": [front(["a: &a x", ...laughs].join("\n")), /over 100000 values/],
    "colons.md": [front(`k:\n${": ".repeat(20_000)}`), /deeper than 32/],
    "deep.placement.yaml": [`why: ${nested(20_000)}`, /deeper than 32/],
    "elements.md": [`${"\\*".repeat(LIMITS.markdownElements)}[[a]]`, /over 1000000 markdown elements/],
    "faults.md": [front("k: 1\n".padEnd(LIMITS.frontMatterChars - 1, "]")), /Invalid YAML/],
    "keys.md": [front("k: ".padEnd(LIMITS.frontMatterChars, "x")), /longer than 256 KB/],
    "large.md": ["x".repeat(LIMITS.fileBytes + 1), /larger than 4 MB/],
    "lines.md": [`${"> ".repeat(30)}${filled("a\n", 4e6)}[[a]]`, /over 250000 lines/],
    "links.md": ["[[a]]".repeat(LIMITS.links + 1), /over 50000 links/],
    "nested.md": [front(`k: ${nested(LIMITS.nesting + 1)}`), /deeper than 32/],
    "vast.md": ["", /larger than 4 MB/],
  };
  const repo = new Capped(
    Object.fromEntries(
      Object.entries(past)
        .slice(0, -1)
        .map(([name, [text]]) => [`fields/ops/${name}`, text]),
    ),
  );
  truncateSync(repo.write({ "fields/ops/vast.md": "" }).path("fields/ops/vast.md"), 3 * 2 ** 30);
  const { items, unreadable } = repo.json("search", "backups");
  expect(items).toHaveLength(1);
  expect(
    Object.fromEntries(unreadable.map(({ file, message }) => [file.slice("fields/ops/".length), message])),
  ).toEqual(
    Object.fromEntries(Object.entries(past).map(([name, [, message]]) => [name, expect.stringMatching(message)])),
  );
});

it("refuses an input that never ends, in each command that reads one", () => {
  const repo = new Capped();
  const commands = {
    "add ops -": 4,
    "match -": 4,
    "policy propose -": 4,
    "pattern create tidy --steps /dev/zero": 4,
    "hook claude": 16,
    "wires replay -": 64,
    mcp: 16,
  };
  for (const [command, limit] of Object.entries(commands)) {
    const { status, stderr } = repo.shell(`cat /dev/zero | fieldwork ${command}`);
    expect([command, stderr]).toEqual([command, expect.stringMatching(`(?:larger than|ran past) ${limit} MB`)]);
    expect([1, 3]).toContain(status);
  }
  expect(repo.git("status", "--porcelain")).toBe("");
});

it("refuses one line of JSON that is too long, and answers the next", () => {
  const line = (size: number) => `${'{"a": "One.", "b": "Two."}'.padEnd(size)}\n`;
  const { stdout } = new Capped().shell(
    "fieldwork compare --jsonl",
    line(LIMITS.fileBytes + 1) + line(LIMITS.fileBytes),
  );
  expect(linesOf(stdout)).toMatchObject([
    { error: { message: "The line is larger than 4 MB." } },
    { contradiction: false },
  ]);
});

it("holds an invocable to the limits on size, nesting and line length", () => {
  const repo = new Capped().invocable(
    "large",
    `const deep = (levels) => "[".repeat(levels) + "]".repeat(levels);
    const raw = (op, keys) => new Promise((resolve) => {
      waiting.set(++last, resolve);
      console.log('{"id":' + last + ',"op":"' + op + '",' + keys + "}");
    });
    const body = (json) => raw("apply", '"declaration":{"chunks":[{"body":' + json + "}]}");
    const replies = [
      await body(JSON.stringify({ text: "a b ".repeat(${LIMITS.fileBytes / 4 - 100}) })),
      await body('{"k":' + deep(${LIMITS.nesting - 2}) + "}"),
      await raw("search", '"query":"kept"' + " ".repeat(${LIMITS.requestBytes - 100})),
      await body(JSON.stringify({ text: "a".repeat(${LIMITS.fileBytes}) })),
      await body(JSON.stringify({ k: "a".repeat(${LIMITS.frontMatterChars}) })),
      await body('{"k":' + deep(1e5) + "}"),
      await raw("propose", '"text":"Never.","rules":{"k":' + deep(1e5) + "}"),
      await raw("complete", '"prompt":"Why?","schema":{"k":' + deep(1e5) + "}"),
    ];
    report(replies.map(({ error }) => error?.message ?? "served"));
    for (;;) await new Promise((go) => process.stdout.write(" ".repeat(1e6), go));`,
  );
  const [dispatch] = repo.exits(1, "run", "large", "--field", "ops").dispatches;
  expect(dispatch).toMatchObject({ commits: 2, reason: "flooded its output: a line ran past 16 MB" });
  const expected = [
    /served/,
    /served/,
    /served/,
    /larger than 4 MB/,
    /longer than 256 KB/,
    /32/,
    /deeper than 32/,
    /deeper than 32/,
  ];
  expect(repo.reportOf("large")).toEqual(expected.map((message) => expect.stringMatching(message)));
});

it("ends an invocable that only sends what is refused, and a chain of dispatches at its depth", () => {
  const repo = new Capped()
    .invocable("rude", `for (let n = 0; ; n++) await ask("scope", { scopes: ["none-" + n] });`)
    .commit({
      "fields/invocables/again.md": "---\nexecutable: [sh, again.sh]\n---\n",
      "again.sh": `echo '{"id":1,"op":"dispatch","invocable":"again"}'; read -r reply
        case $reply in *error*) echo "$reply" >&2; exit 1 ;; esac`,
    });
  const [rude, ...chain] = repo.exits(1, "run", "rude", "again", "--field", "ops").dispatches;
  expect(rude.reason).toMatch(/1000 requests in a row were refused/);
  expect(chain.map(({ status }) => status)).toEqual([...Array(LIMITS.dispatchDepth - 1).fill("completed"), "failed"]);
  expect(chain.at(-1).log).toContain("nest at most 8 deep");
});

it("holds MCP to the limits on size, nesting and rate, and goes on serving", () => {
  const call = (id: unknown, name: string, args: string) =>
    `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"method":"tools/call","params":{"name":"${name}","arguments":${args}}}\n`;
  const add = (size: number) => JSON.stringify({ field: "ops", text: filled("a b ", size) });
  const input = [
    call("within", "add", add(LIMITS.fileBytes - 400)),
    call("large", "add", add(LIMITS.fileBytes + 8)),
    call("deep", "search", `{"query":${nested(1e5)}}`),
    ...Array.from({ length: 3 * LIMITS.waitingRequests }, (_, n) => call(n, "search", `{"query":"w${n}"}`)),
  ];
  const repo = new Capped().write({ "calls.jsonl": input.join("") });
  const replies = linesOf(repo.shell("fieldwork mcp < calls.jsonl").stdout);
  const said = Object.fromEntries(
    replies.map(({ id, result }) => [id, JSON.parse(result.content[0].text).error?.message ?? "served"]),
  );
  expect(replies).toHaveLength(input.length);
  expect(said).toMatchObject({
    within: "served",
    large: expect.stringMatching(/4 MB/),
    deep: expect.stringMatching(/deeper than 32/),
  });
  expect(Object.values(said).filter((each) => each === "served").length).toBeGreaterThanOrEqual(
    LIMITS.waitingRequests - 1,
  );
  expect(Object.values(said)).toContain("1000 requests are waiting for their answers already.");
});

it("holds the canvas to the limits on size, nesting and rate, and goes on serving", async () => {
  const { ask, port, token, origin } = await serve(new Capped());
  const thought = (size: number) => ask("thought", { field: "ops", text: filled("a b ", size) });
  expect(await thought(LIMITS.canvasRequestBytes - 100)).toHaveProperty("commit");
  expect((await thought(LIMITS.canvasRequestBytes)).error.message).toMatch(/at most 256 KB/);
  const headers = { Authorization: `Bearer ${token}` };
  const deep = await fetch(`${origin}/api/thought`, { method: "POST", headers, body: `{"field":${nested(1e5)}}` });
  expect(deep.status).toBe(400);

  // A request waits for as long as its body does not come.
  const sockets: Socket[] = [];
  const hangUp = () => sockets.splice(0).map((socket) => socket.destroy());
  onTestFinished(hangUp);
  const head = `POST /api/cancel HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer ${token}\r\nContent-Length: 2\r\n\r\n`;
  const hang = () => new Promise((sent) => sockets[sockets.push(connect(port, "127.0.0.1")) - 1].write(head, sent));
  while (sockets.length < LIMITS.waitingRequests) await hang();
  const status = async () => (await fetch(`${origin}/api/runs`, { headers })).status;
  // An early probe may take the place of one of those, which is then refused.
  await eventually(async () => expect(await hang().then(status)).toBe(429));
  hangUp();
  await eventually(async () => expect(await status()).toBe(200));
});
