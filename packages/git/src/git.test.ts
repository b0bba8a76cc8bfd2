import { expect, it } from "vitest";
import { commandIn, configArgs } from "./git.ts";
import { trailerOf } from "./log.ts";
import { quotePath } from "./writer/importer.ts";

it("finds the subcommand behind settings and a folder", () => {
  expect(commandIn([...configArgs("core.fsmonitor=false"), "-C", "notes", "update-index", "add"])).toBe("update-index");
});

it("reads a trailer only from the last paragraph", () => {
  const message = "Subject\n\nRun: quoted\n\nDispatch: d1\n";
  expect([trailerOf({ message }, "Dispatch"), trailerOf({ message }, "Run")]).toEqual(["d1", undefined]);
});

it("quotes a path for fast-import, and refuses one that no checkout could hold", () => {
  expect(quotePath('a/"b"\n.md')).toBe('"a/\\"b\\"\\n.md"');
  for (const path of ["../a", "a//b", "a/.GIT/config", "a\0"]) expect(() => quotePath(path)).toThrow(/not a path/);
});
