import { isDeepStrictEqual } from "node:util";
import { type Field, FieldworkError, itemsOf, type Transition } from "@fieldwork/core";
import { type Binding, type Terms, violation } from "@fieldwork/governance/policy/terms";
import type { Versions } from "@fieldwork/runtime/field/branches";
import type { Write } from "@fieldwork/runtime/field/write-hooks";
import { scopeAround } from "@fieldwork/runtime/file-access";
import type { LiveRun } from "@fieldwork/runtime/live-run";
import { noteProposed } from "../rulebook/authorship.ts";
import { agentFrom, isAgentFile, isPolicyFile, policyFrom } from "../rulebook/files.ts";
import { Budgets } from "./budgets.ts";
import { type PathRule, pathRule } from "./path-rules.ts";
import { type ScopeRule, scopeRule } from "./scope-rules.ts";

/** The judge reads this many of a dispatch's texts. */
const TEXTS_KEPT = 2000;

/** Holds one dispatch's writes to its policies. It sees only writes that its boundary has allowed already. */
export class WriteGuard {
  /** What it has written in prose, by chunk, for the judge. */
  readonly written = new Map<string, string>();
  readonly budgets: Budgets;
  readonly #agent: string;
  readonly #writeRule: ScopeRule | undefined;
  readonly #pathRule: PathRule;

  constructor(
    private readonly run: LiveRun,
    terms: Terms,
    requester?: WriteGuard,
  ) {
    this.#agent = terms.agent;
    this.budgets = new Budgets(terms, requester?.budgets);
    this.#writeRule = scopeRule(run.start.field, terms, "write");
    this.#pathRule = pathRule(run.repository, terms, run.start.field);
  }

  /** An `unbounded` write, such as a proposed policy, need not be allowed, but can be denied. */
  check(write: Write): void {
    const { versions, transition, isUnbounded } = write;
    for (const [path, { entry }] of versions) {
      const binding = this.#pathRule(path, isUnbounded);
      if (binding) throw this.#refusal(binding, `${path} may not be changed`);
      if (path.startsWith("fields/agents/")) checkAgentFile(transition, path);
      const read = entry && isPolicyFile(entry.record) ? policyFrom(entry) : undefined;
      if (read && "problem" in read) throw new FieldworkError("VALIDATION_ERROR", read.problem.message, { file: path });
    }
    if (this.#writeRule) this.#checkScopes(this.#writeRule, write);
  }

  /** Called when a write is about to be committed. Returns the engine's files that go with it. */
  charge({ versions, transition }: Write): Versions {
    this.budgets.require("commits", 1);
    this.budgets.spend("commits", 1);
    if (this.written.size < TEXTS_KEPT) this.#keepTexts(transition.difference.chunks);
    return noteProposed(this.run, versions);
  }

  #keepTexts(chunks: Transition["difference"]["chunks"]): void {
    for (const { id, body } of chunks.added) if (body.text) this.written.set(id, body.text);
    for (const { before, after } of chunks.changed) {
      const own = new Set(this.written.get(after.id)?.split("\n"));
      const old = new Set(before.body.text?.split("\n"));
      const lines = (after.body.text ?? "").split("\n");
      this.written.set(after.id, lines.filter((line) => !line || own.has(line) || !old.has(line)).join("\n"));
    }
    for (const { id } of chunks.removed) this.written.delete(id);
  }

  /** Also adds a notice, because a dispatch may ignore the refusal and the person would not learn why it proposes nothing. */
  #refusal(binding: Binding, what: string): FieldworkError {
    const notice = `${binding.policy.id} refused some of what ${this.#agent} tried to write.`;
    if (!this.run.notices.includes(notice)) this.run.notices.push(notice);
    return violation(binding, what);
  }

  /** Checks the write as a boundary does, in the states before and after it. */
  #checkScopes(rule: ScopeRule, { member: { rights }, versions, transition, isUnbounded }: Write): void {
    const { before, after, difference } = transition;
    const states = [before, after];
    const against = (id: string): Binding | undefined =>
      states
        .filter((field) => field.file(id))
        .map((field) => field.lineage(id))
        .map((reached) => rule(reached, isUnbounded || [...reached].some((scope) => rights.own.has(scope))))
        .find(Boolean);
    const refuse = (id: string, binding: Binding | undefined): void => {
      if (binding) throw this.#refusal(binding, `${id} may not be written`);
    };
    for (const path of versions.keys()) {
      const ids = states.flatMap(({ records }) => records.get(path)?.chunk?.id ?? []);
      const around = this.run.start.layout.slotOf(path) ? undefined : scopeAround(path, this.run.start.layout, after);
      for (const id of around === undefined ? ids : [around]) refuse(id, against(id));
    }
    const isFolder = (id: string): boolean => states.some((field) => field.file(id)?.chunk.origin === "folder");
    for (const { chunk_id, scope_id, type, kind } of itemsOf(difference.placements)) {
      const comesOrGoes = isFolder(chunk_id) && !states.every((field) => field.file(chunk_id));
      const isTextLink = kind === "link" && ![...versions.keys()].some((path) => /\.placement\.ya?ml$/.test(path));
      if (comesOrGoes || isTextLink) continue;
      if (type === "relates") refuse(chunk_id, against(scope_id) && against(chunk_id));
      else
        for (const id of after.isBuiltin(scope_id) || rights.types.has(scope_id) ? [chunk_id] : [chunk_id, scope_id])
          refuse(id, against(id));
    }
  }
}

/** Refuses changes of an agent's policies, rules, program or library, since each would bypass the approval of a policy. */
function checkAgentFile({ before, after }: Transition, path: string): void {
  const isEdit = [before, after].every(({ records }) => records.get(path));
  const [was, is] = [before, after].map(({ records }: Field) => {
    const record = records.get(path);
    const read = record && isAgentFile(record) ? agentFrom({ record, body: records.body(path) }) : undefined;
    if (!read) return { policies: [], rules: {} };
    if ("problem" in read) return read.problem.message;
    const { policies, rules, invocable, library } = read.agent;
    return { policies, rules, ...(isEdit && { invocable, library }) };
  });
  if (isDeepStrictEqual(was, is)) return;
  if (typeof is === "string") throw new FieldworkError("VALIDATION_ERROR", is, { file: path });
  throw new FieldworkError(
    "POLICY_VIOLATION",
    "Only a person changes an agent's policies, rules, program or library. Propose a policy instead.",
    { file: path },
  );
}
