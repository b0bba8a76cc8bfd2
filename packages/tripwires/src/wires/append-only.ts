import type { Evidence, EvidencePart } from "../evidence.ts";
import { cases, type Wire } from "../wire.ts";

/** What must already be among a trip's records for each of these to follow. Any one of an inner list will do. */
const NEEDS: Record<string, string[][]> = {
  resumed: [["discharged", "overruled"], ["answered"]],
  cancelled: [["answered"]],
};

function faultOf({ trip, reported, steps }: EvidencePart<"lives">[number]): string | undefined {
  if (!reported) return `The ledger has records about the trip ${trip}, but no report of it.`;
  // Clocks differ between clones, so only the presence of a step counts, not its time.
  const early = steps.find((step) => NEEDS[step]?.some((any) => !any.some((needed) => steps.includes(needed))));
  return early && `The trip ${trip} was ${early} without being ${NEEDS[early]?.map(([first]) => first).join(" and ")}.`;
}

const life = (steps: string[], reported = true): Evidence => ({ lives: [{ trip: "t", reported, steps }] });

export const appendOnly: Wire = {
  name: "append-only",
  invariant: "Reports and their closings are only ever added, and a trip's status moves only forward.",
  source: "The history of the ledger, a private ref that remembers it, and the change about to be committed.",
  window: "The ledger's whole history, at each run and `check`; each commit.",
  limits: "Somebody who rewrites the ledger and also deletes that ref, in every clone, is not seen.",
  phases: ["run", "commit", "accept", "check"],
  rung: "summon",
  stopLine: "integrity",
  check: ({ tampered = [], lives = [] }) => [
    ...tampered.slice(0, 1).map(({ file, fate, where }) => ({
      condition: `${file} ${fate} ${where}`,
      message: `${file} is ${fate} in ${where}${tampered.length > 1 ? `, as are ${tampered.length - 1} more records` : ""}.`,
      file,
    })),
    ...lives.flatMap((each) => {
      const message = faultOf(each);
      return message ? { condition: each.trip, message } : [];
    }),
  ],
  incidents: cases({
    "a deleted report": { tampered: [{ file: "fields/tripwires/t.md", fate: "removed", where: "the ledger" }] },
    "an edited report": { tampered: [{ file: "fields/tripwires/t.md", fate: "changed", where: "the next commit" }] },
    "a discharge of nothing": life(["discharged"], false),
    "resuming before the discharge": life(["answered", "resumed"]),
    "cancelling with no answer": life(["cancelled"]),
  }),
  controls: cases({
    "a whole life": life(["discharge-failed", "answered", "discharged", "resumed"]),
    "a discharge in each of two clones": life(["discharged", "discharged"]),
  }),
};
