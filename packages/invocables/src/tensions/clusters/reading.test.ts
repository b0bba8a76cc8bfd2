import { FieldworkError } from "@fieldwork/client";
import { expect, test } from "vitest";
import { adviserOf } from "../../field/adviser.ts";
import { notesOf } from "../../notes/note.ts";
import { chunk, NO_MODELS } from "../../testing/fields.ts";
import { conflictsAmong, passagesIn } from "../../testing/reader.ts";
import { readInClusters } from "./reading.ts";

// The model is a script, so these prove what it is shown and what is made of its replies, and nothing of its judgement.

const PAIR = ["The kiosk works without a network.", "Every kiosk needs a network to start."];
const word = (n) => `${[...`${n}`].map((digit) => "bcdfgklmnp"[digit]).join("o")}ax`;
const paragraph = (n) => `The ${word(n)} team checks the ${word(n % 97)} ${word(1000 + (n % 31))} daily. `.repeat(6);
const pageOf = (n) => Array.from({ length: 10 }, (_, at) => `## Part ${at}\n\n${paragraph(10 * n + at)}`).join("\n\n");
const handbook = (edits = {}) =>
  Object.entries({
    ...Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`page${n}`, pageOf(n)])),
    a: PAIR[0],
    z: PAIR[1],
    ...edits,
  }).map(([id, text]) => chunk(id, text));

function reader(reply = (prompt) => conflictsAmong(prompt, [PAIR])) {
  const [stored, events] = [new Map(), []];
  return async (chunks) => {
    const prompts = [];
    const adviser = await adviserOf({
      canComplete: async () => true,
      progress: async () => undefined,
      complete: async ({ prompt, system, schema }) => {
        events.push("asked");
        prompts.push(prompt + system + JSON.stringify(schema));
        return { model: "scripted", text: "", value: { conflicts: reply(prompt) } };
      },
    });
    const memory = { load: async (key) => stored.get(key), save: async (key, text) => void stored.set(key, text) };
    const announce = (cost) => void events.push(cost);
    const read = await readInClusters(notesOf(chunks), { models: NO_MODELS, adviser, memory, announce });
    return {
      ...read,
      prompts,
      events,
      pairs: read.conflicts.map(({ sides }) =>
        sides
          .map(({ note }) => note.id)
          .sort()
          .join(),
      ),
    };
  };
}

test("a large field is read in clusters, within twice its text, and the cost is told first", async () => {
  const chunks = handbook();
  const { prompts, pairs, events } = await reader()(chunks);
  expect(prompts.length).toBeGreaterThan(5);
  expect(prompts.join("").length).toBeLessThan(2 * chunks.map(({ body }) => body.text).join("").length);
  expect(pairs).toEqual(["a,z"]);
  const told = Number(/about ([\d,]+) tokens/.exec(events[0])?.[1].replace(",", ""));
  expect(told / (prompts.join("").length / 4)).toBeCloseTo(1, 0);
});

test("every note is read, however many and short they are", async () => {
  const chunks = Array.from({ length: 600 }, (_, n) => chunk(`pages/${word(n)}`, `The ${word(n)} desk opens daily.`));
  const shown = (await reader()(chunks)).prompts.join();
  expect(chunks.filter(({ body }) => !shown.includes(body.text))).toEqual([]);
});

test.each([
  "The old flag (deprecated) does nothing.",
  "## Flag\n\nDeprecated since v2.",
  "## Flag\n\nThis is deprecated.",
])("a page is not retired by %j", async (remark) => {
  expect((await reader()([chunk("a", `${PAIR[0]}\n\n${remark}`), chunk("z", PAIR[1])])).pairs).toEqual(["a,z"]);
});

test("only what changed is read again, and what was found stands meanwhile", async () => {
  const read = reader();
  await read(handbook());
  expect(await read(handbook())).toMatchObject({ prompts: [], pairs: ["a,z"] });
  const edited = await read(handbook({ page3: `${pageOf(3)} Ask the desk.` }));
  expect([edited.prompts.length, edited.pairs]).toEqual([1, ["a,z"]]);
  expect(edited.prompts[0]).toContain("Ask the desk.");
  expect((await read(handbook({ z: "The kiosk is green." }))).pairs).toEqual([]);
});

test("an edit beside one side has the two read together again", async () => {
  const pair = ["We are all vegetarians.", "Friday is steak night."];
  const read = reader((prompt) => conflictsAmong(prompt, [pair]));
  expect((await read([chunk("a", pair[0]), chunk("z", pair[1])])).pairs).toEqual(["a,z"]);
  expect((await read([chunk("a", pair[0]), chunk("z", `${pair[1]} Bring a fork.`)])).pairs).toEqual(["a,z"]);
});

test("a reading that was cut short is not remembered as done", async () => {
  let isDown = true;
  const read = reader((prompt) => {
    if (isDown) throw new FieldworkError("BUDGET_EXCEEDED", "No.");
    return conflictsAmong(prompt, [PAIR]);
  });
  const first = await read(handbook());
  expect([first.unanswered, first.pairs]).toEqual([first.prompts.length, []]);
  isDown = false;
  expect(await read(handbook())).toMatchObject({ prompts: first.prompts, unanswered: 0, pairs: ["a,z"] });
});

test("an edit while answers are awaited changes only the clusters that it touches", async () => {
  const read = reader(() => {
    throw new FieldworkError("MODEL_UNAVAILABLE", "Not yet.");
  });
  const first = await read(handbook());
  const second = await read(handbook({ page3: `${pageOf(3)} Ask the desk.` }));
  const changed = second.prompts.filter((prompt) => !first.prompts.includes(prompt));
  expect(changed.length).toBeGreaterThan(0);
  expect(changed.length).toBeLessThanOrEqual(3);
});

test.each([
  ["a reworded quote", (found) => ({ ...found, first: { ...found.first, quote: "The kiosk works offline." } })],
  ["another passage's number", (found) => ({ ...found, first: { ...found.first, passage: found.second.passage } })],
  ["a number that is none", (found) => ({ ...found, second: { ...found.second, passage: 99 } })],
  ["an empty quote", (found) => ({ ...found, second: { ...found.second, quote: "" } })],
  ["one side twice", (found) => ({ ...found, second: found.first })],
  ["no reason", (found) => ({ ...found, why: "" })],
])("a finding with %s is dropped", async (_, spoil) => {
  const chunks = [chunk("a", PAIR[0]), chunk("z", PAIR[1])];
  expect((await reader()(chunks)).pairs).toEqual(["a,z"]);
  const { pairs, events } = await reader((prompt) => conflictsAmong(prompt, [PAIR]).map(spoil))(chunks);
  expect([pairs, events.at(-1)]).toEqual([[], expect.stringMatching(/^Left out 1 conflict /)]);
});

test("a quote is traced to the sentence as it is written, and a retired note is not shown", async () => {
  const written = "The **kiosk** doesn’t need\na [network](n.md).";
  const chunks = [
    chunk("a", `It is green. ${written}`),
    chunk("z", PAIR[1]),
    chunk("old", "Status: superseded\n\nKiosks are banned."),
  ];
  const { conflicts, prompts } = await reader((prompt) => {
    const [first, second] = passagesIn(prompt).map((each) => ({ ...each, mended: "" }));
    return [
      { first: { ...first, quote: "kiosk doesn't need a network" }, second, right: "unknown", why: "They differ." },
    ];
  })(chunks);
  expect(conflicts[0].sides.map(({ passage }) => passage.quote)).toEqual([written, PAIR[1]]);
  expect(prompts.join()).not.toContain("banned");
});
