import { expect, test } from "vitest";
import { PROJECT, Sandbox, scratch } from "../support/sandbox.ts";

test("the evaluation counts misses and false findings", () => {
  const field = {
    conflicts: [
      { number: ["Logs are kept for 3 days.", "Logs are kept for 9 days."] },
      { choice: ["We fly.", "Go by rail."] },
    ],
    traps: [{ mislabelled: ["Invoices are due in 14 days.", "Invoices are due in 30 days."] }],
    others: ["Otters swim."],
  };
  const box = new Sandbox(scratch()).write({ "own/toy.yaml": JSON.stringify(field) });
  const script = [`${PROJECT}/scripts/evaluate.ts`, "--model", "lexical", "--fields", box.path("own"), "--misses"];
  const { stdout, stderr } = box.exec(`${PROJECT}/node_modules/.bin/tsx`, script);
  expect(stdout).toContain("precision | 0.50 (1/2)");
  expect(stdout).toContain("recall | 0.50 (1/2)");
  expect(stderr).toMatch(/missed in toy: Go by rail.*\n.*marked wrongly in toy: Invoices/);
});
