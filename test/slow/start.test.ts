import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT, repository, Sandbox, scratch } from "../support/sandbox.ts";

/** What `npm start` runs once the project is built, with the folder that npm was started in. */
function start(from: string, args: string[], temporary = scratch()) {
  const project = new Sandbox(PROJECT, { INIT_CWD: from, TMPDIR: temporary, GIT_CONFIG_GLOBAL: "/dev/null" });
  return project.exec(process.execPath, ["--import", "tsx", join(PROJECT, "scripts/start.ts"), ...args]);
}

test("the example finds what each commit left behind, mends it on a branch, and leaves nothing", () => {
  const temporary = scratch();
  const { status, stdout, stderr } = start(PROJECT, [], temporary);
  expect(status, stdout + stderr).toBe(0);
  const [, found = "", fixed, reviewed] = stdout.split(/^\$ fieldwork .*$/m);
  expect(found.match(/^\S+:\d+(?= )/gm)?.sort()).toEqual([
    ".github/copilot-instructions.md:7",
    "AGENTS.md:3",
    "AGENTS.md:5",
    "README.md:5",
    "docs/operations.md:8",
  ]);
  expect(fixed).toContain("5 commits");
  for (const fix of ["test:fast", "src/security/sign.js", "| 8 |", "#restarting-safely", "three maintainers"])
    expect(reviewed).toContain(fix);
  expect(readdirSync(temporary).filter((name) => !name.startsWith("tsx-"))).toEqual([]);
});

test("given a folder, it runs drift there and changes nothing", () => {
  const box = repository().commit({ "README.md": "[Setup](setup.md)\n", "docs/a.md": "Sound.\n" });
  const state = () => [box.checkout(), box.git("for-each-ref")];
  const before = state();
  expect(start(box.path(".."), ["my repo"])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^README\.md:1 /),
  });
  expect(start(box.dir, ["docs"]).status).toBe(0);
  expect(state()).toEqual(before);
  expect(start(box.dir, ["absent"])).toMatchObject({ status: 2, stderr: expect.stringContaining("is not a folder") });
});
