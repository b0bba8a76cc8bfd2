import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "libsql";
import { expect, onTestFinished, test } from "vitest";
import { ModelCache } from "./cache.ts";
import { scratchFolder } from "./testing/scratch.ts";
import { startScript } from "./testing/script.ts";

const NUMBERS = Float32Array.of(0.1, -2, 1e-30);

function open(file: string): ModelCache {
  const cache = new ModelCache(file);
  onTestFinished(() => cache.close());
  return cache;
}

test("gives back exactly what was saved", () => {
  const file = join(scratchFolder(), "new/cache.db");
  open(file).set("k", NUMBERS);
  expect([open(file).get("k"), open(file).get("other")]).toEqual([NUMBERS, undefined]);
});

test.each<[string, (bytes: Buffer) => Buffer]>([
  ["header", (bytes) => bytes.fill(7, 0, 100)],
  ["pages", (bytes) => bytes.fill(7, 4096)],
])("rebuilds a file with damaged %s", (_, damage) => {
  const sound = join(scratchFolder(), "cache.db");
  open(sound).set("k", NUMBERS);
  new Database(sound).exec("PRAGMA wal_checkpoint(TRUNCATE)");
  const file = join(scratchFolder(), "cache.db");
  writeFileSync(file, damage(readFileSync(sound)));
  const cache = open(file);
  expect(cache.get("k")).toBeUndefined();
  cache.set("k", NUMBERS);
  expect(open(file).get("k")).toEqual(NUMBERS);
});

test("refuses a value whose bytes have changed", () => {
  const file = join(scratchFolder(), "cache.db");
  open(file).set("k", NUMBERS);
  new Database(file).exec("UPDATE answers SET value = zeroblob(12)");
  expect(open(file).get("k")).toBeUndefined();
});

test("outlives being deleted, and misses when it cannot be made", () => {
  const folder = scratchFolder();
  const cache = open(join(folder, "gone/cache.db"));
  cache.set("k", NUMBERS);
  rmSync(join(folder, "gone"), { recursive: true });
  expect(() => cache.set("l", NUMBERS)).not.toThrow();
  writeFileSync(join(folder, "file"), "");
  expect(open(join(folder, "file/cache.db")).get("k")).toBeUndefined();
});

test("keeps what several processes write at once", async () => {
  const file = join(scratchFolder(), "cache.db");
  const cache = open(file);
  cache.get("start");
  const writers = ["a", "b", "c"];
  const write = (name: string): string => `
    import { ModelCache } from "@fieldwork/models/cache";
    const cache = new ModelCache(${JSON.stringify(file)});
    for (let i = 0; i < 100; i++) cache.set("${name}" + i, Float32Array.of(i));`;
  await Promise.all(writers.map((name) => startScript(write(name)).ended));
  const keys = writers.flatMap((name) => Array.from({ length: 100 }, (_, index) => name + index));
  expect(keys.filter((key) => !cache.get(key))).toEqual([]);
});
