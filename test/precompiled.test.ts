import { cpSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, it } from "vitest";
import { BIN, repository, scratch } from "./support/sandbox.ts";

it("starts although V8 refuses the code that the build has compiled", () => {
  const [repo, copy] = [repository(), scratch()];
  for (const name of readdirSync(dirname(BIN)).filter((each) => each.endsWith(".cjs"))) {
    cpSync(join(dirname(BIN), name), join(copy, name));
    writeFileSync(join(copy, `${name}.v8`), "From another version.");
  }
  const { stdout } = repo.exec(process.execPath, [join(copy, "fieldwork.cjs"), "drift", "--help"]);
  expect(stdout).toContain("--staged");
});
