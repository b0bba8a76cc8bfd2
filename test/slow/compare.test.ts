import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { BIN, repository, Sandbox, scratch, workspace } from "../support/sandbox.ts";

const [MONTH, QUARTER] = ["Logs are kept for 30 days.", "We retain logs for 90 days."];
const LEXICAL = ["compare", "--model", "lexical"];

test("compare says whether two statements contradict, and why", () => {
  const box = workspace();
  const { contradiction, score, why } = box.json(...LEXICAL, MONTH, QUARTER);
  expect([contradiction, score >= 0.5, why]).toEqual([true, true, expect.stringMatching(/30 days against 90 days/)]);
  expect(box.run(...LEXICAL, MONTH, MONTH).stdout).toMatch(/^No contradiction found/);
  for (const wrong of [[], [MONTH], [MONTH, " "], ["-", "-"], ["--jsonl", MONTH]])
    expect(box.exits(2, ...LEXICAL, ...wrong).error.hint).toContain("fieldwork compare");
});

test("compare needs no workspace and leaves no file, and a workspace's settings hold where there is one", () => {
  const bare = new Sandbox(scratch());
  for (const box of [bare, repository()]) expect(box.json(...LEXICAL, MONTH, QUARTER).contradiction).toBe(true);
  expect(readdirSync(bare.path("."))).toEqual([]);
  expect(bare.exits(2, "-C", "absent", ...LEXICAL, MONTH, QUARTER).error.message).toContain("not a folder");
  const box = workspace({ "fieldwork.yaml": "format: 1\nmodel: openai:any\n" });
  expect(box.exec("env", ["-u", "FIELDWORK_MODEL", process.execPath, BIN, "compare", MONTH, QUARTER]).stderr).toContain(
    "Only you can choose",
  );
});

test("with --jsonl each line gets one answer, and a bad one gets an error in its place", () => {
  const lines = [{ a: MONTH, b: QUARTER }, { a: MONTH }, { a: "x".repeat(100_001), b: MONTH }, { a: MONTH, b: "" }];
  const input = `\uFEFF${lines.map((line) => JSON.stringify(line)).join("\r\n")}`;
  const { status, stdout } = workspace().exec(process.execPath, [BIN, ...LEXICAL, "--jsonl"], input);
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { contradiction: true },
    { error: { line: 2 } },
    { error: { message: expect.stringContaining("at most 100000") } },
    { contradiction: false },
  ]);
  expect(status).toBe(1);
});

test("the local models see through rewording, look-alikes and a long clause", ({ skip }) => {
  const cases: [string, string, boolean][] = [
    ["Tickets are printed at the kiosk.", "The kiosk never prints a ticket.", true],
    ["The kiosk shall display the date.", "The kiosk shall display the queue length.", false],
    ["Tickets are printed at the kiosk.", "Otters sleep in the afternoon.", false],
    [
      "The tenant agrees that, for as long as the lease runs, no part of the flat will be sublet, lent or otherwise handed to anybody else.",
      "The tenant may sublet the flat.",
      true,
    ],
  ];
  const input = cases.map(([a, b]) => JSON.stringify({ a, b })).join("\n");
  const { stdout, stderr } = new Sandbox(scratch()).exec(
    process.execPath,
    [BIN, "compare", "--model", "local", "--jsonl"],
    input,
  );
  skip(stderr.includes("Using lexical") && process.env.FIELDWORK_REQUIRE_MODELS !== "1", "no weights");
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).contradiction),
  ).toEqual(cases.map(([, , is]) => is));
});
