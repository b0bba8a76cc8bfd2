import type { Evidence } from "../evidence.ts";
import { cases, type Wire } from "../wire.ts";

const did = (...changes: string[]): Evidence => ({ breaches: [{ agent: "claude", session: "1a2b3c4d", changes }] });

export const policyBreach: Wire = {
  name: "policy-breach",
  invariant: "A connected agent's commands change nothing that its editing tools would be refused, and merge no run.",
  source: "The files, branches and hooks of the checkouts that it works in, before and after each command.",
  window: "One command.",
  limits:
    "Large ignored folders, submodules and what a background process does later are not seen. A person's edit during the command is taken for the agent's.",
  phases: ["live"],
  rung: "summon",
  stopLine: "integrity",
  check: ({ breaches = [] }) =>
    breaches
      .filter(({ changes }) => changes.length > 0)
      .map(({ agent, session, changes }) => ({
        condition: `${session} ${changes[0]}`,
        message: `A command of ${agent} made a forbidden change. ${changes.join(" ")}`,
      })),
  incidents: cases({
    "a line appended to an ignored .env": did(".env may not be changed: policies/leave-secrets-alone forbids it."),
    "a run merged with plain git": did("Work of the run 20270101-abcdef was merged, which only a person does."),
  }),
  controls: cases({ "a command that kept to the policies": did() }),
};
