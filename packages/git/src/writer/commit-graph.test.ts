import { expect, it } from "vitest";
import { CommitGraph } from "./commit-graph.ts";

function twoBranches() {
  const graph = new CommitGraph();
  for (const branch of ["a", "b"]) graph.start(branch, "base");
  const author = { name: "T", email: "t@example.com" };
  const add = (branch: string, files: Record<string, string | null>, merge?: number) =>
    graph.add({ branch, author, time: 0, message: "", files: Object.entries(files), merge });
  return { graph, add };
}

it("gives a merge the newer version of each path, removals included", () => {
  const { add } = twoBranches();
  add("a", { kept: "old", removed: "old" });
  const last = add("a", { kept: "new", removed: null });
  const merge = add("b", {}, last.mark);
  expect(merge.parents).toEqual(["base", last.mark]);
  expect(Object.fromEntries(merge.files)).toEqual({ kept: "new", removed: null });
});

it("neither brings a commit twice nor overwrites a branch's newer version", () => {
  const { graph, add } = twoBranches();
  add("b", {}, add("a", { shared: "a" }).mark);
  add("b", { shared: "b" });
  const next = add("a", { other: "a" });
  expect(graph.gained("b", next)).toEqual([next]);
  expect(add("b", {}, next.mark).files).toEqual([["other", "a"]]);
});

it("allows a fast-forward only to a commit that contains the whole branch", () => {
  const { graph, add } = twoBranches();
  const first = add("a", { x: "1" });
  expect(graph.isAhead(first, "b")).toBe(true);
  const own = add("b", { y: "1" });
  expect(graph.isAhead(first, "b")).toBe(false);
  expect(graph.isAhead(add("a", {}, own.mark), "b")).toBe(true);
});
