import { expect, it } from "vitest";
import { readPolicy } from "./policy.ts";
import { keeps } from "./weakening.ts";

const policy = (body) => readPolicy("policies/x", "policies/x.md", { text: "A rule.", ...body }).policy;

it.each([
  [{}, { agents: ["a"] }],
  [{ agents: ["a", "b"] }, { agents: ["a"] }],
  [{}, { except: ["a"] }],
  [{ paths: { deny: ["a", "b"] } }, { paths: { deny: ["a"] } }],
  [{ paths: { deny: ["a"] } }, { paths: { deny: ["a", "!a/b"] } }],
  [{ paths: { deny: ["a", "!a/b", "a/b/c"] } }, { paths: { deny: ["a", "a/b/c", "!a/b"] } }],
  [{ write: ["a"] }, { write: ["a", "b"] }],
  [{ read: ["a"] }, {}],
  [{ budget: { usd: 1 } }, { budget: { usd: 2 } }],
  [{ talk: { max_messages: 1 } }, { talk: {} }],
  [{ talk: { off_record: false } }, {}],
  [{ blind: ["a", "b"] }, {}],
  [{ text: "A rule.\nAnother." }, {}],
])("%j is not kept by %j", (strict, loose) => {
  expect([keeps(policy(loose), policy(strict)), keeps(policy(strict), policy(strict))]).toEqual([false, true]);
});

it("is kept by a policy that only adds to it", () => {
  const was = policy({ agents: ["a"], paths: { allow: ["a", "b"], deny: ["c", "!c/d"] }, budget: { usd: 2 } });
  const now = policy({ text: "A rule. More.", paths: { allow: ["a"], deny: ["c", "!c/d", "e"] }, budget: { usd: 1 } });
  expect(keeps(now, was)).toBe(true);
});
