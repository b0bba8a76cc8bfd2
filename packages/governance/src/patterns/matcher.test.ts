import { expect, it } from "vitest";
import { PatternMatcher } from "./matcher.ts";
import { readPattern } from "./pattern.ts";
import { profileOf } from "./profile.ts";

async function scoreOfFirst(instruction: string, ...library: { description: string; text?: string }[]) {
  const profiles = library.map((body, at) => profileOf(readPattern(`p${at}`, body)));
  const candidates = await new PatternMatcher(profiles).rank(instruction, { limit: 10 });
  return candidates.find(({ name }) => name === "p0")?.score ?? Number.NaN;
}

it("counts the words of the steps, but not a single one", async () => {
  const score = (text: string) => scoreOfFirst("Freeze the header row", { description: "Edit a spreadsheet.", text });
  expect(await score("Freeze the header, then save.")).toBeGreaterThan(0.05);
  expect(await score("Freeze it, then save.")).toBe(0);
});

it("scores a pattern lower when others are near the instruction too", async () => {
  const among = (...others: string[]) =>
    scoreOfFirst(
      "Rotate the signing key and archive invoices",
      ...["Rotate a signing key.", ...others].map((description) => ({ description })),
    );
  // Both libraries have the same words as often, so only the rivals' likeness differs.
  const crowded = await among("Archive invoices.", "Water plants, mow lawns, paint fences, sweep chimneys.");
  const alone = await among("Archive invoices, water plants, mow lawns, paint fences.", "Sweep chimneys.");
  expect(alone).toBeGreaterThan(crowded + 0.01);
});
