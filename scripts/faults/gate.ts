import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const prepared = (ref: string): string => `[ "$1" = prepared ] && grep -q ' ${ref}'`;

/** The moments inside git, each with the hook that stops it there and a condition in shell. */
const GATES = {
  "git.pre-commit": ["pre-commit", "true"],
  "git.post-commit": ["post-commit", "true"],
  "git.checking-out": ["smudge", '! mkdir "$FAULT_GATE.first" 2>/dev/null'],
  "git.pre-merge-commit": ["pre-merge-commit", "true"],
  "git.commit-msg": ["commit-msg", "true"],
  "git.post-merge": ["post-merge", "true"],
  "git.locked-branch": ["reference-transaction", prepared("refs/heads/main")],
  "git.locked-run": ["reference-transaction", prepared("refs/[a-z/]*fieldwork/[rd][a-z]*[nh]/")],
  "git.locked-ledger": ["reference-transaction", prepared("refs/[a-z/]*fieldwork/ledger")],
  "git.locked-staging": ["reference-transaction", prepared("refs/fieldwork/staging")],
  "git.locked-packed-refs": ["reference-transaction", `${prepared("refs/fieldwork/")} && [ -e .git/packed-refs.lock ]`],
  "git.packing": ["reference-transaction", '[ "$1" = prepared ] && grep -q pack-refs /proc/$PPID/cmdline'],
} as const;

/** These make packing due after every run. */
const PACKING = {
  "maintenance.auto": "true",
  "gc.auto": "1",
  "gc.autoPackLimit": "1",
  "gc.autoDetach": "false",
  "fastimport.unpackLimit": "0",
};

export type GateName = keyof typeof GATES;
export const GATE_NAMES = Object.keys(GATES);
export const isGate = (name: string): name is GateName => name in GATES;

/** Writes a folder of hooks for each gate. The first git to come by makes the file `shut`, and waits while it is there. */
export function buildGates(folder: string): void {
  for (const [name, [hook, condition]] of Object.entries(GATES)) {
    const script = `#!/bin/sh
if ${condition} && mkdir "$FAULT_GATE" 2>/dev/null; then
  : > "$FAULT_GATE/shut"
  while [ -e "$FAULT_GATE/shut" ]; do sleep 0.05; done
fi
exec ${hook === "smudge" ? "cat" : "true"}
`;
    mkdirSync(join(folder, name), { recursive: true });
    writeFileSync(join(folder, name, hook), script, { mode: 0o755 });
    writeFileSync(join(folder, name, "attributes"), hook === "smudge" ? "*.md filter=gate\n" : "");
  }
}

/** The variables that put one gate in the way of one command. `place` is a folder that does not exist yet. */
export function gateEnv(folder: string, name: GateName, place: string): NodeJS.ProcessEnv {
  const settings = Object.entries({
    "core.hooksPath": join(folder, name),
    "core.attributesFile": join(folder, name, "attributes"),
    "filter.gate.smudge": `'${join(folder, name, "smudge")}'`,
    ...(name === "git.packing" && PACKING),
  });
  const numbered = settings.flatMap(([key, value], at) => [
    [`GIT_CONFIG_KEY_${at}`, key],
    [`GIT_CONFIG_VALUE_${at}`, value],
  ]);
  return { ...Object.fromEntries(numbered), GIT_CONFIG_COUNT: String(settings.length), FAULT_GATE: place };
}
