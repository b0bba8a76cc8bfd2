import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { exampleOf, familyOf, pathOf } from "../packages/cli/src/help.ts";
import { wholeProgram } from "../packages/cli/src/program.ts";
import { PROJECT, Sandbox, scratch } from "./support/sandbox.ts";

const root = await wholeProgram();

/** The command that a shell line would run, or the reason why it would run none. Nothing is carried out. */
function parsed(line: string): string {
  const script = `fieldwork() { printf '%s\\0' "$@"; }; ${line.replace(/ < \S+$/, "")}`;
  const words = execFileSync("sh", ["-c", script], { encoding: "utf8" }).split("\0").slice(0, -1);
  let ran = "nothing";
  for (const command of familyOf(root).filter(exampleOf))
    command.action(() => {
      ran = pathOf(command);
    });
  try {
    root.parse(words, { from: "user" });
  } catch (error) {
    return error.message;
  }
  return ran;
}

test("every command has an example, which parses as that command", () => {
  const commands = familyOf(root).filter((command) => command.commands.length === 0 || exampleOf(command));
  expect(commands.length).toBeGreaterThan(60);
  expect(commands.map((command) => parsed(exampleOf(command) ?? "fieldwork no-example"))).toEqual(commands.map(pathOf));
  expect(parsed("fieldwork import notes")).toMatch(/required option '--field/);
  expect(parsed("fieldwork policy show --fro editor")).toMatch(/unknown option/);
});

test("the reference is current; `npx tsx scripts/reference.ts` makes it so", () => {
  const file = join(scratch(), "reference.md");
  execFileSync(process.execPath, ["--import", "tsx", "scripts/reference.ts", file], { cwd: PROJECT });
  expect(readFileSync(join(PROJECT, "docs/reference.md"), "utf8")).toBe(readFileSync(file, "utf8"));
});

test("help is one screen with a dozen commands, and says how to see the rest", () => {
  const box = new Sandbox(scratch());
  const listed = (...args) => box.run(...args).stdout.match(/(?<=^ {2})[a-z-]+(?= {2,}[A-Z])/gm);
  const screen = box.run("--help").stdout.trimEnd().split("\n");
  expect(screen.length).toBeLessThanOrEqual(40);
  expect(screen.filter((line) => line.length > 80)).toEqual([]);
  expect(screen.at(-1)).toContain("fieldwork help --all");
  expect(listed("--help")).toHaveLength(12);
  expect(listed("help")).toEqual(listed("--help"));
  expect(listed("help", "--all")).toEqual(root.commands.map((command) => command.name()));
  expect(box.exits(2, "doctr").error.message).toContain("Did you mean doctor?");
});

test("a command's help ends with an example, and so does a wrong use", () => {
  const box = new Sandbox(scratch());
  expect(box.run("completion", "--help").stdout).toContain("~/.zshrc");
  expect(box.run("help", "policy", "propose").stdout).toMatch(/Example:\n {2}fieldwork policy propose "/);
  expect(box.run("hooks", "--help").stdout).toContain("Examples:\n  fieldwork hooks install\n");
  expect(box.exits(2, "agent", "memory").error.hint).toBe(
    "For example, `fieldwork agent memory editor --search deadline`. See `fieldwork agent memory --help`.",
  );
});

const PAGES = [
  "README.md",
  ...readdirSync(join(PROJECT, "docs"), { recursive: true }).map((name) => `docs/${name}`),
].filter((page) => /(?<!reference)\.md$/.test(page));
const textOf = (page: string) => readFileSync(join(PROJECT, page), "utf8");

test("the manual has at most 20,000 words beside the reference", () => {
  expect(PAGES.flatMap((page) => textOf(page).match(/\S+/g)).length).toBeLessThanOrEqual(20_000);
});

test("every command that the manual shows parses", () => {
  const lines = PAGES.flatMap((page) => textOf(page).match(/^```(?:sh|console)\n.*?^```/gms) ?? []).flatMap(
    (block) => block.match(/(?<=^(?:\$ )?)fieldwork (?=\S)(?:"[^"]*"|[^\n#&|<>])+/gm) ?? [],
  );
  expect(lines.length).toBeGreaterThan(60);
  expect(lines.map((line) => [line, parsed(line)]).filter(([, ran]) => !ran.startsWith("fieldwork "))).toEqual([]);
});

test("every link of the manual leads to a page and a heading, and the README lists every page", () => {
  const anchorsOf = (page: string) =>
    (textOf(page).match(/(?<=^#+ ).+/gm) ?? []).map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = [...PAGES, "CONTRIBUTING.md", "CHANGELOG.md"].flatMap((page) =>
    [
      ...textOf(page)
        .replace(/^```.*?^```|`[^`]*`/gms, "")
        .matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g),
    ].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(PROJECT, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
  expect(PAGES.slice(1).filter((page) => !textOf("README.md").includes(`](${page})`))).toEqual([]);
});
