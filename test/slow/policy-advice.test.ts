import { expect, it } from "vitest";
import { served, withModel } from "../support/patterns.ts";
import { workspace } from "../support/sandbox.ts";

it("takes a conflict that only the completion model sees for an error", async () => {
  const repo = workspace({ "policies/modules.md": "Every example uses ES module syntax.\n\nOne style is simpler.\n" });
  await withModel(repo, (_, prompt) => ({
    why: "One wants import, the other forbids it.",
    conflict: prompt.includes("ES module"),
  }));
  const { findings } = await served(repo, 1, "policy", "check", "Snippets load the library with require().");
  expect(findings).toMatchObject([
    { code: "not-atomic", message: expect.stringContaining("--why") },
    { code: "contradiction", severity: "error", other: "policies/modules" },
  ]);
});
