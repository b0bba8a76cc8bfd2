import type { Target } from "@fieldwork/ledger/find-runs";
import { expect, test } from "vitest";
import type { Finding } from "./findings/finding.ts";
import { verdictOn } from "./verdict.ts";

const target = { record: { run: "20260101-abcdef", field: "ops" }, tip: "c0ffee" } as Target;
const finding = (id: string, more: object = {}) => ({ id, ...more }) as Finding;

test("a proposal that was both kept and left out counts as accepted", () => {
  const judged = { accepted: [finding("a")], rejected: [finding("a"), finding("b")] };
  expect(verdictOn(target, "accepted", judged, [])).toMatchObject({ accepted: ["a"], rejected: ["b"] });
});

test("a verdict on a fix names every stale phrase that it mends", () => {
  const fix = finding("a", { drift: [{ id: "a" }, { id: "b" }] });
  expect(verdictOn(target, "rejected", { accepted: [], rejected: [fix] }, []).rejected).toEqual(["a", "b"]);
});

test("of very many scores, a verdict keeps an even sample", () => {
  const many = Array.from({ length: 800 }, (_, at) => finding(`${at}`, { placement: { kind: "tension", score: 1 } }));
  const { scores = [] } = verdictOn(target, "rejected", { accepted: [], rejected: many }, many);
  expect([scores.length, scores.at(-1)?.id]).toEqual([400, "798"]);
});
