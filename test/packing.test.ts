import { readdirSync } from "node:fs";
import { expect, it, vi } from "vitest";
import { workspace } from "./support/sandbox.ts";

/** A workspace with two packs, where git finds packing due from that many on. */
function untidy() {
  const space = workspace({ "fields/notes/a.md": "One.\n" });
  space.git("repack", "-q");
  space.commit({ "fields/notes/b.md": "Two.\n" }).git("repack", "-q");
  space.git("config", "maintenance.auto", "true");
  space.git("config", "gc.auto", "6700");
  space.git("config", "gc.autoPackLimit", "1");
  const first = readdirSync(space.path(".git/objects/pack")).filter((name) => name.endsWith(".pack"));
  /** How many of those are left. */
  const packs = () => first.filter((name) => space.exists(`.git/objects/pack/${name}`)).length;
  const run = () => space.json("exec", "--field", "notes", "--", "sh", "-c", "echo Three. > fields/notes/c.md").run;
  expect(packs()).toBe(2);
  return { space, packs, run };
}

it("has git pack the repository after a run, in the background", async () => {
  const { space, packs, run } = untidy();
  const { branch } = run();
  await vi.waitFor(() => expect([packs(), space.exists(".git/gc.pid")]).toEqual([0, false]), { timeout: 60_000 });
  expect(space.git("show", `${branch}:fields/notes/c.md`)).toBe("Three.");
});

it.each(["gc.auto=0", "maintenance.auto=false"])("leaves packing to a user who set %s", (setting) => {
  const { space, packs, run } = untidy();
  space.git("config", "gc.autoDetach", "false");
  space.git("config", ...setting.split("="));
  run();
  expect(packs()).toBe(2);
});
