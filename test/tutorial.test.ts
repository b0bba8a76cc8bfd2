import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT, Sandbox, scratch } from "./support/sandbox.ts";
import { normalised } from "./support/transcript.ts";

const TUTORIAL = join(PROJECT, "docs/tutorial.md");
const BLOCK = /^```(sh|console)\n(.*?)^```/gms;

test("the tutorial shows what its commands print; `vitest -u` makes it so", async () => {
  const written = readFileSync(TUTORIAL, "utf8");
  let shell = new Sandbox(scratch(), { FIELDWORK_MODEL: "", HF_HUB_OFFLINE: "1", LC_ALL: "C" }).installed();
  const folder = join(scratch(), "folder");
  const type = (lines: string): string => {
    const { stdout } = shell.exec("sh", ["-c", `exec 2>&1\n${lines}\npwd > '${folder}'`]);
    shell = shell.at(readFileSync(folder, "utf8").trim());
    return stdout;
  };
  const actual = written.replace(BLOCK, (block, language, text) => {
    if (language === "sh") return block + type(text);
    const session = text.match(/(?<=^\$ ).+/gm).map((line) => `$ ${line}\n${type(line)}`);
    return `\`\`\`console\n${session.join("")}\`\`\``;
  });
  if (normalised(actual) !== normalised(written)) await expect(actual).toMatchFileSnapshot(TUTORIAL);

  expect(shell.read("README.md")).toMatch(/test:fast.*is 8 by default/s);
  expect(shell.git("status", "--porcelain")).toBe("");
  expect(shell.json("status")).toMatchObject({ findings: { stale: 0 }, hooks: "installed", agents: ["claude"] });
});
