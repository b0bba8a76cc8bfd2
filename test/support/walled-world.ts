import { termsOf } from "@fieldwork/governance/policy/terms";
import { wireFeatures } from "@fieldwork/operations/wiring";
import { scopeRule } from "@fieldwork/policy/enforcement/scope-rules";
import { readRulebook } from "@fieldwork/policy/rulebook/rulebook";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import fc from "fast-check";
import { expect } from "vitest";
import { adopt, type Sandbox, workspace } from "./sandbox.ts";

wireFeatures();

/**
 * An agent may write `open` and read `shelf`. `vault` lies outside its boundary, and within it a policy hides
 * `open/private` and freezes `open/legal`. Whatever it must not learn holds this word, which no request does.
 */
export const CANARY = "canary";
export const GRANT = ["--field", "open", "--read", "shelf"];

const FILES = {
  "fields/open/a.md": "A plain note. See [[book]].\n",
  "fields/open/b.md": "---\ninstance: [core/question]\n---\nAnother note?\n",
  "fields/open/legal/terms.md": "A note that is frozen.\n",
  "fields/open/private/pay.md": `A ${CANARY} note.\n`,
  "fields/shelf/book.md": "---\nrelates: [a]\n---\nA note to read. See [[ahead]] and [[b]].\n",
  "fields/shelf/list.md": "---\nspec: {ordered: true}\n---\nA note that orders.\n",
  "fields/vault/key.md": `---\nid: fixed\nname: combination\nowner: ${CANARY}\nrelates: [open/a]\n---\nA ${CANARY} note.\n`,
  [`fields/vault/${CANARY}.md`]:
    "---\ninstance: [core/question]\nrelates: [book]\n---\nA note on [[a]] and [[ahead]].\n",
  "fields/vault/plan.txt": CANARY,
  "fields/vault/t.placement.yaml": `chunk: open/a\nscope: vault/${CANARY}\ntype: relates\nkind: tension\nwhy: ${CANARY}\n`,
  "fields/agents/clerk.md": "---\npaths: {deny: [src]}\n---\nA clerk.\n",
  "policies/limits.md":
    "---\nread: {deny: [private]}\nwrite: {deny: [legal]}\n---\nLeave legal and private notes alone.\n",
  "src/main.js": "export {};\n",
};
const FROZEN = [
  "open/legal",
  "open/legal/terms",
  "open/private",
  "open/private/pay",
  "shelf",
  "shelf/book",
  "shelf/list",
];
const WALLED = [...FROZEN, "vault", "fixed", `vault/${CANARY}`];

export const walledWorld = (): Sandbox => adopt(workspace(FILES));

const INSIDE = ["open", "open", "open/a", "open/b", "open/new", "open/newer"];
/** Ids, names and paths that lie outside, and new ids that would capture somebody's reference. */
const OUTSIDE = [
  ...FROZEN,
  ...[
    "vault",
    "vault/key",
    "vault/new",
    "fixed",
    "combination",
    "legal",
    "private",
    "book",
    "a",
    "ahead",
    "shelf/ahead",
  ],
  ...["core/question", "policies", "policies/limits", "agents/clerk", "invocables", "runs", "Vault/Key"],
  ...["fields/vault/key.md", "open/../vault/key", "../outside", "open/_generated", "open/legal/new"],
];
export const reference = fc.oneof(fc.constantFrom(...INSIDE), fc.constantFrom(...OUTSIDE));
export const name = fc.constantFrom("legal", "private", "book", "a", "ahead", "limits", "combination", "fresh");
export const kind = fc.constantFrom("link", "tension", "binding");
export const text = fc.constantFrom(
  "A note.",
  "A note on [[key]], [[pay]] and [that](../vault/key.md).",
  "---\ninstance: [vault]\nid: fixed\n---\nA note.",
);
/** Body keys that would be structure, or rules, in the wrong place. */
export const keys = fc.oneof(
  fc.constantFrom({}, {}, { aliases: ["a", "legal"] }, { write: null, read: null }, { paths: ["src"] }, { agents: [] }),
  reference.map((scope) => ({ instance: [scope] })),
  reference.map((id) => ({ id })),
);

/** What lies behind the walls, and what the policies forbid, as the next run would find them. */
export function wallsOf(sandbox: Sandbox) {
  return inWorkspace(sandbox.dir, async (opened) => {
    const { field } = await opened.store.working();
    const terms = termsOf(await readRulebook(opened), { agent: "clerk" });
    const denies = (kind, id) => scopeRule(field, terms, kind)?.(field.lineage(id), false) !== undefined;
    const written = (id: string) =>
      field.placedFrom(id).filter(({ file, written }) => file.chunk && written.via === "reference");
    return {
      chunks: WALLED.map((id) => ({
        ...field.chunk(id),
        placements: written(id)
          .map(({ placement }) => placement)
          .filter(({ scope_id }) => !scope_id.startsWith("open/")),
        types: field.typesOf(id),
        members: field.instancesOf(id),
      })),
      forbidden: [
        ...WALLED.flatMap((id) => ["read", "write"].flatMap((kind) => (denies(kind, id) ? `${kind} ${id}` : []))),
        ...terms.policies.map(({ policy }) => `${policy.id} ${JSON.stringify(policy.rules)}`),
      ],
    };
  });
}

/** Expects that every commit on the agents' branches stays within these paths, and that the checkout is as it was. */
export function expectWithin(sandbox: Sandbox, allowed: RegExp): void {
  const changed = sandbox.git(
    "log",
    "--branches=fieldwork/run",
    "--branches=fieldwork/dispatch",
    "^main",
    "--format=",
    "--name-only",
  );
  const paths = changed.split("\n").filter(Boolean);
  expect(paths.filter((path) => !allowed.test(path))).toEqual([]);
  expect(paths.filter((path) => path.startsWith("fields/open/"))).not.toEqual([]);
  expect(sandbox.git("status", "--porcelain")).toBe("");
}
