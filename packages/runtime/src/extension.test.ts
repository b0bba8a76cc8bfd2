import { FieldworkError } from "@fieldwork/core";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { expect, test } from "vitest";
import { adopt, note, workspace } from "../../../test/support/sandbox.ts";
import { RUN_EXTENSIONS } from "./extension.ts";
import { run } from "./run.ts";

/** Makes a run whose one dispatch adds a note, with these extensions and no others. */
async function runWith(...extensions) {
  const repo = adopt(workspace({ "fields/ops/a.md": "Alpha.\n" }));
  RUN_EXTENSIONS.provide(extensions.map((extension) => async () => async () => extension));
  const perform = async (dispatch) =>
    dispatch.wrote(dispatch.run.shared.apply(dispatch.member, [note("Beta.", "ops")]));
  const invocables = { name: "writer", executable: [], timeoutMs: 0, perform };
  const settings = { builtIns: {}, client: "", signal: new AbortController().signal, onEvent: () => undefined };
  const result = inWorkspace(repo.dir, (opened) => run(opened, { ...settings, invocables, field: "ops" }));
  return { repo, dispatch: await result.then(({ dispatches }) => dispatches[0]).catch((error) => error) };
}

const refuse = () => {
  throw new FieldworkError("POLICY_VIOLATION", "No.");
};

test("calls each hook on every extension, in order", async () => {
  const start = ["readHistory", "admit", "opened", "admit", "afterWrite", "launched", "started"];
  const write = ["authorise", "isRejected", "beforeWrite", "committing", "afterWrite"];
  const hooks = [...start, ...write, "exited", "ended", "close", "audit", "isDiscarded"];
  const calls = [];
  const recorder = (name) => Object.fromEntries(hooks.map((hook) => [hook, () => void calls.push(`${name}.${hook}`)]));
  const { dispatch } = await runWith(recorder("a"), recorder("b"));
  expect(dispatch).toMatchObject({ status: "completed", commits: 1 });
  expect(calls).toEqual(hooks.flatMap((hook) => [`a.${hook}`, `b.${hook}`]));
});

test.each(["authorise", "beforeWrite"])("a refusal in %s commits nothing", async (hook) => {
  const { dispatch } = await runWith({}, { [hook]: refuse });
  expect(dispatch).toMatchObject({ status: "failed", commits: 0, reason: expect.stringContaining("No.") });
});

test("a run that is not admitted gets no branch", async () => {
  const { repo, dispatch } = await runWith({ admit: refuse });
  expect(dispatch).toMatchObject({ code: "POLICY_VIOLATION" });
  expect(repo.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
});
