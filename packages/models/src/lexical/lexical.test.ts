import fc from "fast-check";
import { expect, test } from "vitest";
import { cases } from "../../../../test/support/properties.ts";
import { embedLexically } from "./embed.ts";
import { judgeLexically } from "./judge.ts";

function similarity(a: string, b: string): number {
  const other = embedLexically(b);
  return embedLexically(a).reduce((sum, value, index) => sum + value * (other[index] ?? 0), 0);
}

test("texts are near when they share stems, in any script", () => {
  expect(similarity("Deploying the services", "A service is deployed")).toBeCloseTo(1);
  expect(similarity("Cafe\u0301 БАЗА", "café база")).toBeCloseTo(1);
  expect(similarity("東京の天気", "東京の人口")).toBeGreaterThan(0.5);
  expect(similarity("The services are deployed", "The cats are asleep")).toBeLessThan(0.2);
});

test.each([
  ["Services must log to stdout.", "Services must not log to stdout."],
  ["We always squash commits before merging.", "Never squash commits before merging."],
  ["Contractors may access production.", "Contractors can’t access production."],
  ["Force pushes are allowed on main.", "Force pushes are forbidden on main."],
  ["Backups are kept for 30 days.", "Backups are kept for 90 days."],
  ["A release needs two approvals.", "A release needs 3 approvals."],
  ["Code review is required for docs.", "Code review is not required for docs."],
  ["We use Puppet for provisioning.", "We no longer use Puppet for provisioning."],
])("%s contradicts %s", (a, b) => {
  expect(judgeLexically(a, b).contradiction).toBeGreaterThan(0.8);
  expect(judgeLexically(b, a).contradiction).toBeGreaterThan(0.8);
});

test.each([
  ["Services must log to stdout.", "Every service logs to stdout."],
  ["Force pushes are not allowed on main.", "Force pushes are forbidden on main."],
  ["A release needs two approvals.", "A release needs 2 approvals."],
  ["The limit is 1,000 rows.", "The limit is 1000 rows."],
  ["Never deploy without review.", "Always deploy with review."],
  ["Use tabs in makefiles.", "Do not use spaces in makefiles."],
  ["Use Python 3.", "Do not use Python 2."],
  ["Backups are kept for 30 days.", "The office is not open on 2 January."],
  ["", "No."],
])("%s does not contradict %s", (a, b) => {
  expect(judgeLexically(a, b).contradiction).toBeLessThan(0.3);
});

test("a statement entails a part of itself, but not the reverse", () => {
  const [whole, part] = ["Services write structured logs to stdout in production.", "Services write logs."];
  expect(judgeLexically(whole, part).entailment).toBeGreaterThan(0.8);
  expect(judgeLexically(part, whole).entailment).toBeLessThan(0.3);
});

test("any text gives a unit vector and probabilities", () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("", "the", "not 1", "y".repeat(4_000_000)));
  fc.assert(
    fc.property(text, text, (a, b) => {
      expect(similarity(a, a)).toBeCloseTo(1, 5);
      expect(Math.min(...Object.values(judgeLexically(a, b)))).toBeGreaterThan(0);
    }),
    cases(100),
  );
});
