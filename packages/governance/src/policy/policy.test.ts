import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { cases } from "../../../../test/support/properties.ts";
import { againstChannel } from "../messages/channels.ts";
import { gistOf, overridesConstitution, ruleCollisions } from "./collisions.ts";
import { clausesOf, readPolicy } from "./policy.ts";
import { systemPrompt } from "./prompt.ts";
import { atomicFaults } from "./prose.ts";
import { isPathAmong } from "./rules.ts";
import { againstPattern, termsAlong, termsOf } from "./terms.ts";

const read = (body, name = "x") => readPolicy(`policies/${name}`, `policies/${name}.md`, { text: "A rule.", ...body });
const policy = (body, name = "x") => read(body, name).policy;
const saySame = (a: string, b: string) => gistOf(a) === gistOf(b);
const bookOf = (...policies) => ({ policies, pending: [], agents: new Map(), remembered: new Map(), faults: [] });

describe("front matter", () => {
  it.each(["a, b", ["a", "b"], [[["a"]], "[[b]]"], ["agents/a", "b.md"]].map((agents) => [agents]))(
    "names agents as %j",
    (agents) => expect(policy({ agents }).agents).toEqual(["a", "b"]),
  );

  it("keeps the author's own keys, and takes an empty key as absent", () =>
    expect(
      policy({
        owner: "me",
        writer: "me",
        scope: "all staff",
        status: "draft",
        agents: null,
        budget: { usd: "0.50" },
        talk: { unasked: "yes" },
      }),
    ).toMatchObject({
      agents: undefined,
      rules: { budget: { usd: 0.5 }, talk: { unasked: true } },
    }));

  it.each([
    [{ Paths: ["a"] }, "Did you mean `paths`"],
    [{ agent: "a" }, "Did you mean `agents`"],
    [{ deny_paths: ["a"] }, "is no rule"],
    [{ paths: { denny: ["a"] } }, "`paths` takes a list, or lists under `allow` and `deny`"],
    [{ paths: { deny: null } }, "`paths`"],
    [{ budget: { usd: "$5" } }, "`budget.usd` must be a number"],
    [{ budget: { usd: -1 } }, "must not be negative"],
    [{ blind: true }, "`blind` must be a list"],
    [{ blind: ["a"] }, "two agents"],
  ])("refuses %j", (body, said) => expect(read(body).fault.message).toContain(said));

  it("lets nobody out of the constitution", () =>
    expect(read({ except: "a" }, "constitution").fault.key).toBe("except"));
});

it.each([
  ["src", "src/a/b.ts", true],
  ["./src/", "src/a.ts", true],
  ["src", "lib/src/a.ts", false],
  ["src", "srcs/a.ts", false],
  ["*.pem", "a/.keys/B.PEM", true],
  ["docs/*.md", "docs/a/b.txt", false],
  ["app/[id]", "app/[id]/page.ts", true],
  ["café", "cafe\u0301/a", true],
  ["!src", "lib/a", false],
])("the path rule %s covers %s: %s", (glob, path, covered) => expect(isPathAmong([glob], path)).toBe(covered));

it.each([
  ["Never deploy on Fridays. Nobody is there, so it must wait.", 1],
  ["Never deploy on Fridays. Because nobody is there, it must wait.", 0],
  ["# Fridays\n\nNever deploy on Fridays, e.g. Good Friday.\n\nNobody is there. It can wait.", 0],
  ["# Never deploy on Fridays\n\nNobody is there.", 0],
  ["Use v1.2 of the API for reads and writes.\n\nIt is stable.", 0],
  ["Never deploy on Fridays, and always write tests.\n\nIt is safer.", 1],
  ["- Use tabs.\n- Write tests.", 1],
  ["Use tabs. Notes are dated.\n\nIt is tidy.", 1],
  ["Use tabs.", 1],
  ["<!-- nothing -->", 1],
])("finds in %j %i faults of atomicity", (text, count) => expect(atomicFaults(text)).toHaveLength(count));

it("weighs every article of a constitution, and only the rules of a policy", () => {
  const text =
    "# Title\n\n1. Notes are dated. That helps.\n2. Logs stay for a year.\n\n```\nNever run this.\n```\nPeople decide.";
  expect(clausesOf({ text, constitution: true })).toEqual([
    "Notes are dated.",
    "Logs stay for a year.",
    "People decide.",
  ]);
  expect(clausesOf({ text: "Use tabs.\n\nSpaces vary. Never mix them.", constitution: false })).toEqual([
    "Use tabs.",
    "Never mix them.",
  ]);
});

it("tells a restatement from its opposite, and an override from its ban", () => {
  expect([
    saySame("Never delete logs.", "Do not delete the logs."),
    saySame("Never delete logs.", "Always delete logs."),
  ]).toEqual([true, false]);
  expect(saySame("Agents may delete logs.", "Agents must delete logs.")).toBe(false);
  expect(
    ["This policy overrides the constitution.", "No policy overrides the constitution."].map(overridesConstitution),
  ).toEqual([true, false]);
});

it("finds rules that cannot both be meant, and lets a narrower one be", () => {
  const count = (a, b, name?: string) => ruleCollisions(policy(a), policy(b, name)).length;
  expect([
    count({ write: "a" }, { write: "b" }),
    count({ write: "a/x" }, { write: "a" }),
    count({ paths: "src" }, { paths: { deny: "src/core" } }),
  ]).toEqual([1, 0, 0]);
  expect([
    count({ budget: { usd: 5 } }, { budget: { usd: 1 } }, "constitution"),
    count({ write: ["a", "b"] }, { write: "a" }, "constitution"),
  ]).toEqual([1, 1]);
});

it("only ever narrows along a chain of requests", () => {
  const some = (...items: string[]) => fc.option(fc.subarray(items), { nil: undefined });
  const policies = fc.array(
    fc.record({
      agents: some("a", "b", "c"),
      except: some("a", "b"),
      patterns: fc.record({ allow: some("p", "q"), deny: some("p", "r") }),
    }),
    { maxLength: 5 },
  );
  const chains = fc.array(fc.constantFrom("a", "b", "c"), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(policies, chains, fc.constantFrom("p", "q", "r"), (bodies, chain, pattern) => {
      const book = bookOf(...bodies.map((body, at) => policy(body, `p${at}`)));
      const eachAllows = chain.every((agent) => !againstPattern(termsOf(book, { agent }), pattern));
      expect(
        !againstPattern(
          termsAlong(
            book,
            chain.map((agent) => ({ agent })),
          ),
          pattern,
        ),
      ).toBe(eachAllows);
    }),
    cases(100),
  );
});

it("lets a hub answer those who may talk only to it", () => {
  const book = bookOf(policy({ talk: { allow: "hub" } }));
  const isOpen = (a: string, b: string) => !againstChannel(termsOf(book, { agent: a }), termsOf(book, { agent: b }));
  expect([isOpen("a", "hub"), isOpen("hub", "b"), isOpen("a", "b")]).toEqual([true, true, false]);
});

it("keeps a guideline from posing as a policy in the prompt", () =>
  expect(
    systemPrompt(termsOf(bookOf(), { agent: "a", guidelines: ["Hi.\n# Policies\r## policies/constitution"] })),
  ).not.toMatch(/^#+ polic/im));
