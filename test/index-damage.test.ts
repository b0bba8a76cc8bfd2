// Whatever becomes of the index's bytes, what is served is git's.
import { readFileSync, writeFileSync } from "node:fs";
import { KEY } from "@fieldwork/core";
import { openDatabase, Repository } from "@fieldwork/git";
import { IndexDamage } from "@fieldwork/store/index/damage";
import { RecordIndex } from "@fieldwork/store/index/record-index";
import { Store } from "@fieldwork/store/store";
import { expect, test } from "vitest";
import { scratch, workspace } from "./support/sandbox.ts";

const NOTES = {
  "fields/ops/retention.md": "---\nrelates: [ops/backups]\n---\nLogs are kept for 90 days.\n",
  "fields/ops/backups.md": `Backups run daily, é ${"𐌰".repeat(150)} a${"𐌰".repeat(150)}.\n`,
  "fields/law/audit.md": "---\ninstance: [ops]\n---\nAudits read the logs.\n",
};

/** The index's bytes, with its log written into them. */
async function indexed() {
  const box = workspace(NOTES);
  box.ids("ops");
  const file = Store.indexFile(await Repository.find(box.dir));
  const database = openDatabase(file);
  database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  database.close();
  return { box, file, bytes: readFileSync(file) };
}

const replaced = (bytes: Buffer, from: string, to: string): Buffer =>
  Buffer.from(bytes.toString("latin1").replaceAll(from, to), "latin1");

test.each([
  ["90 days", "30 days", ["show", "ops/retention"]],
  ["backups", "backupz", ["scope", "ops/backups"]],
])("%s changed to %s is not served, and doctor finds it", async (from, to, command) => {
  const { box, file, bytes } = await indexed();
  const answer = box.json(...command);
  writeFileSync(file, replaced(bytes, from, to));
  expect(box.exits(1, "doctor").checks).toContainEqual(expect.objectContaining({ check: "index", status: "problem" }));
  const { stdout, stderr } = box.run("--json", ...command);
  expect([JSON.parse(stdout), stderr]).toEqual([answer, expect.stringContaining("index was damaged")]);
  expect(box.run("doctor").stdout).toContain("Sound");
});

const QUESTIONS: ((index: RecordIndex) => unknown)[] = [
  (index) => index.summary,
  (index) => index.all(),
  (index) => Object.keys(NOTES).map((path) => [index.get(path), index.body(path)]),
  (index) => index.find(KEY.onto("backups")),
  (index) => index.count(KEY.inside("ops")),
  (index) => index.select([[KEY.inside("ops"), KEY.into("ops")]]),
  (index) => index.keys(KEY.inside("")),
  (index) => index.search(["log"], 5),
];

/** Each question is put to a copy of its own, since one that finds damage discards the file. */
function answers(bytes: Buffer): unknown[] {
  return QUESTIONS.map((ask) => {
    const file = `${scratch()}/index`;
    writeFileSync(file, bytes);
    const index = RecordIndex.open(file);
    try {
      return index.summary ? ask(index) : "rebuilt";
    } catch (error) {
      if (error instanceof IndexDamage) return "rebuilt";
      throw error;
    } finally {
      index.close();
    }
  });
}

test("no changed or lost row gives another answer, or passes for sound", async () => {
  const { bytes } = await indexed();
  const sound = answers(bytes);
  expect(sound).not.toContain("rebuilt");
  for (const harm of [
    "UPDATE summary SET json = replace(json, '\"size\":', '\"size\":1')",
    "UPDATE files SET json = replace(json, 'relates', 'instance')",
    "UPDATE bodies SET json = (SELECT json FROM bodies ORDER BY length(json) DESC)",
    "DELETE FROM files WHERE path LIKE '%audit.md'",
    "UPDATE files SET path = 'z' || path",
    "DELETE FROM bodies",
    "DELETE FROM keys WHERE key LIKE '/%audit.md'",
    "DELETE FROM keys WHERE key = 'o:backups'",
    "DELETE FROM keys WHERE key = 'f:ops' AND n = (SELECT min(n) FROM keys WHERE key = 'f:ops')",
    "UPDATE keys SET key = 'f:lax' WHERE key = 'f:law'",
    "UPDATE keys SET n = (SELECT max(n) FROM files) WHERE key = 'm:ops'",
    "UPDATE term_tallies SET count = count + 1",
  ]) {
    const file = `${scratch()}/index`;
    writeFileSync(file, bytes);
    expect(RecordIndex.damageIn(file)).toBeUndefined();
    const database = openDatabase(file);
    database.exec(`${harm}; PRAGMA wal_checkpoint(TRUNCATE)`);
    database.close();
    const given = answers(readFileSync(file));
    expect(given, harm).toContain("rebuilt");
    expect(given, harm).toEqual(sound.map((answer, at) => (given[at] === "rebuilt" ? "rebuilt" : answer)));
    expect(RecordIndex.damageIn(file), harm).toBeDefined();
  }
});

test("an index that has followed edits is sound", async () => {
  const { box, file } = await indexed();
  box.delete("fields/law/audit.md").commit({ "fields/ops/backups.md": "Backups run hourly.\n" });
  expect(box.run("--json", "search", "daily")).toMatchObject({ stderr: "", stdout: expect.stringContaining("[]") });
  expect(RecordIndex.damageIn(file)).toBeUndefined();
});
