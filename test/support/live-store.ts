import { Transition, Walk } from "@fieldwork/core";
import { Repository } from "@fieldwork/git";
import { readWorkingFile, writeWorkingFiles } from "@fieldwork/git/checkout/files";
import { wireFeatures } from "@fieldwork/operations/wiring";
import { run } from "@fieldwork/runtime/run";
import { Store } from "@fieldwork/store/store";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { expect } from "vitest";

wireFeatures();

/** A store that stays open while its working tree is written, and keeps what it remembers, as a run's field does. */
export async function liveStore(dir: string) {
  const repository = await Repository.find(dir);
  const store = await Store.open(repository);
  const opened = await store.working();
  const walk = new Walk(opened.records);
  return {
    repository,
    store,
    opened,
    get source() {
      return { field: walk.field, layout: store.layout, read: (path: string) => readWorkingFile(repository, path) };
    },
    write({ files, entries }, transition = new Transition(walk.field, entries)) {
      writeWorkingFiles(repository, files);
      walk.follow(transition, entries);
    },
  };
}

/** Makes a run on the field `ops`, in the test's own process, whose one dispatch does this. */
export async function runWith(dir: string, perform: (dispatch) => Promise<void>) {
  const invocables = { name: "finder", executable: [], timeoutMs: 60_000, perform };
  const settings = { builtIns: {}, client: "", signal: new AbortController().signal, onEvent: () => undefined };
  const result = await inWorkspace(dir, (workspace) => run(workspace, { ...settings, invocables, field: "ops" }));
  expect(result.dispatches[0]).not.toHaveProperty("reason");
  return result.run;
}
