import { intersect, type OpName, present, REQUESTS, type Request, type Results } from "@fieldwork/core";
import { conclude, recall, receive, reply } from "@fieldwork/policy/messages/protocol";
import { messagesIn } from "@fieldwork/policy/messages/run-messages";
import { completeFor, policiesOf, propose, vet } from "@fieldwork/policy/protocol";
import { calibrated } from "@fieldwork/review/calibration";
import { RunVerdicts } from "@fieldwork/review/run-verdicts";
import { awaitChildren, childrenNamed, dispatchChild } from "@fieldwork/runtime/children";
import type { Dispatch } from "@fieldwork/runtime/dispatch";
import { editLine, filesOf } from "@fieldwork/runtime/edit-line";
import { extensionOf } from "@fieldwork/runtime/extension";
import type { Member } from "@fieldwork/runtime/field/member";
import { readableId, resolveDeclaration } from "@fieldwork/runtime/field/references";
import { wiresIn } from "@fieldwork/safety/live/run-wires";
import { search } from "@fieldwork/store/index/search";
import { operation, type Performable, type Shape } from "../operation.ts";

const DEFAULT_SEARCH_LIMIT = 100;

const patterns = (): Promise<typeof import("@fieldwork/patterns/operations")> =>
  import("@fieldwork/patterns/operations");

function readableIds({ run: { shared }, member }: Dispatch, references: readonly string[]): string[] {
  return references.map((reference) => readableId(shared.fieldOf(member), shared.accessOf(member), reference));
}

function noteRead({ unseenEdits }: Member, ...lists: string[][]): void {
  if (unseenEdits.size > 0) for (const id of lists.flat()) unseenEdits.delete(id);
}

/** The dispatch's latest commit, once that is safe on disk. */
async function acknowledged({ run, member }: Dispatch): Promise<Results["apply"]["commit"]> {
  const own = run.writer.history.commitsOf(member.branch);
  const commit = own.at(-1);
  // A write that changed nothing may still rest on a sibling's, which has to be safe before this is acknowledged.
  const [id, parent] = await Promise.all([run.idOf(commit), run.idOf(own.at(-2)), run.head()]);
  const timestamp = new Date(commit ? commit.time * 1000 : Date.now()).toISOString();
  return { id, parent_id: commit ? parent : null, timestamp, dispatch_id: member.id };
}

/**
 * Each handler reads or writes the field before its first `await`, so requests take effect in the order sent.
 * Only `drift` and `edit` must ask git first.
 */
const HANDLERS: { [Op in OpName]: (dispatch: Dispatch, request: Request<Op>) => Promise<Results[Op]> } = {
  async scope(dispatch, query) {
    const { run, member } = dispatch;
    const [scopes, not] = [readableIds(dispatch, query.scopes), readableIds(dispatch, query.not ?? [])];
    const { scope, connected, chunks } = intersect(run.shared.viewOf(member), { ...query, scopes, not });
    noteRead(
      member,
      scopes,
      chunks.items.map(({ id }) => id),
    );
    return { scope, head: await run.head(), connected, chunks };
  },

  async search({ run, member }, { query, limit = DEFAULT_SEARCH_LIMIT }) {
    const view = run.shared.viewOf(member);
    const found = search(view, query, limit);
    noteRead(member, found);
    return present(view, found);
  },

  async apply(dispatch, { declaration }) {
    const { run, member } = dispatch;
    const { shared } = run;
    const applied = shared.apply(
      member,
      resolveDeclaration(shared.fieldOf(member), shared.accessOf(member), member.id, declaration.chunks),
    );
    dispatch.wrote(applied);
    return { ...applied, commit: await acknowledged(dispatch) };
  },

  drift: (dispatch) => dispatch.idle(dispatch.run.drift.shownTo(dispatch)),

  async edit(dispatch, request) {
    const { skipped } = await editLine(dispatch, request);
    return { skipped, commit: await acknowledged(dispatch) };
  },

  locate: async (dispatch, { ids }) => ({ files: filesOf(dispatch, readableIds(dispatch, ids)) }),

  async dispatch(dispatch, request) {
    const id = dispatchChild(dispatch, request);
    await dispatch.run.head();
    return { dispatch: id };
  },

  await: (dispatch, { dispatches }) => awaitChildren(dispatch, dispatches),

  async cancel(dispatch, { dispatches }) {
    const children = childrenNamed(dispatch, dispatches);
    for (const child of children) child.cancel("was cancelled by its parent");
    await Promise.all(children.map(({ ended }) => ended));
    return {};
  },

  async embed({ run }, { texts }) {
    const { model, vectors } = await run.models.embed(texts);
    return {
      model,
      vectors: vectors.map(({ buffer, byteOffset, byteLength }) =>
        Buffer.from(buffer, byteOffset, byteLength).toString("base64"),
      ),
    };
  },

  judge: ({ run }, { pairs }) => run.models.judge(pairs),

  // A model's slowness is not the dispatch's, and the run's budget bounds it. Calls end with the process that made them.
  complete: (dispatch, request) => dispatch.idle(completeFor(dispatch, request)),

  async threshold({ run, member }, { kind, base }) {
    const { verdicts } = extensionOf(run, RunVerdicts);
    return { threshold: await wiresIn(run).threshold(member, kind, calibrated(verdicts, member.field, kind, base)) };
  },

  async wait(dispatch, { since, scopes, after }) {
    const { run, member } = dispatch;
    const { shared, barrier } = run;
    const within = scopes && readableIds(dispatch, scopes);
    if (after) await dispatch.follow(after);
    for (let [position, isQuiet] = [run.positionOf(since), false]; ; ) {
      const changes = dispatch.changesSince(position, within);
      const found = changes.changed.length + changes.removed.length > 0;
      if (found || isQuiet || after) {
        member.unseenEdits.clear();
        return { quiet: !found && !after, ...changes, head: await run.head() };
      }
      position = shared.changes.length;
      isQuiet = await dispatch.idle(barrier.wait(member.id, dispatch.isService));
    }
  },

  async progress(dispatch, progress) {
    dispatch.report(progress);
    return {};
  },

  cache: (dispatch, request) => dispatch.cache(request),

  match: (dispatch, request) => dispatch.idle(patterns().then(({ matchFor }) => matchFor(dispatch, request))),
  use: (dispatch, request) => dispatch.idle(patterns().then(({ useFor }) => useFor(dispatch, request))),

  policies: policiesOf,
  vet: (dispatch, request) => dispatch.idle(vet(dispatch, request)),
  propose: (dispatch, request) => dispatch.idle(propose(dispatch, request)),
  refuse: (dispatch, { reason }) => reply(dispatch, "refusal", reason),
  ask: (dispatch, { question }) => reply(dispatch, "question", question),
  escalate: (dispatch, { reason }) => reply(dispatch, "escalation", reason),
  send: (dispatch, request) => messagesIn(dispatch.run).bus.send(dispatch, request),
  receive,
  recall,
  conclude,
};

export function protocolOperation<Op extends OpName>(op: Op): Performable<Dispatch> {
  const input: Shape = REQUESTS[op].shape;
  return operation({ input, run: (request, dispatch: Dispatch) => HANDLERS[op](dispatch, request as Request<Op>) });
}
