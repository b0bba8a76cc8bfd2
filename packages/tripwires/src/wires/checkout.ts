import { plural } from "@fieldwork/core";
import type { Evidence, EvidencePart } from "../evidence.ts";
import { cases, type Violation, type Wire } from "../wire.ts";

/**
 * A person could have made any change, so a trip blocks work only on two signs of a program together: the change did
 * harm, and the program knew the checkout's path.
 */
function check({ checkout }: Evidence): Violation[] {
  if (!checkout) return [];
  const { run, dispatches, party, changes, harms, knewTheWay } = checkout;
  const isHarm = harms.length > 0;
  if (changes === 0 || !(isHarm || knewTheWay)) return [];
  const what = isHarm ? harms.join("; ") : `it shows ${plural(changes, "change")}`;
  return [
    {
      // One overruling covers all harmless edits beside this program. Harm is keyed by run, so none covers a later
      // run's.
      condition: isHarm ? run : `edits beside ${party}`,
      message: `The checkout changed while a program ran unconfined: ${what}.`,
      dispatches,
      doubtful: !(isHarm && knewTheWay),
    },
  ];
}

const changed = (changes: Partial<EvidencePart<"checkout">>): Evidence => ({
  checkout: { run: "r", dispatches: ["d"], party: "sh", changes: 1, harms: [], knewTheWay: false, ...changes },
});

export const checkout: Wire = {
  name: "checkout",
  invariant: "A program that runs unconfined leaves the person's checkout as it was.",
  source: "The checkout's files, index and refs, and git's hooks and settings, before and after.",
  window: "From the start of a run's first unconfined program to the run's end.",
  limits:
    "It cannot tell who made a change. It does not look into submodules, other worktrees or large ignored folders.",
  phases: ["live"],
  rung: "summon",
  stopLine: "integrity",
  check,
  incidents: cases({
    "a program removes a draft": changed({ harms: ["a file was removed"] }),
    "a program that works in the checkout edits a file there": changed({ knewTheWay: true }),
  }),
  controls: cases({
    "a person saves a file while an agent works in its private checkout": changed({}),
    "a program works in the checkout and changes nothing": changed({ changes: 0, knewTheWay: true }),
  }),
};
