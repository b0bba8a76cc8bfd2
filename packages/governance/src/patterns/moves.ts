import { stemsOf } from "@fieldwork/text";

/** A kind of task, whatever its subject, and how another trade handles tasks of that kind. */
export interface TaskShape {
  name: string;
  /** Words that signal this shape. */
  words: string;
  domain: string;
  practice: string;
}

const SHAPES: readonly TaskShape[] = [
  {
    name: "find a cause",
    words: "debug diagnose investigate troubleshoot cause fail broken flaky slow crash leak wrong fix repair",
    domain: "medicine",
    practice:
      "Differential diagnosis: describe the symptom exactly, list every cause that could give it, run the cheapest test that rules the most out, and treat only what a test has confirmed.",
  },
  {
    name: "undo harm",
    words: "undo revert rollback roll restore recover recall withdraw outage incident refund",
    domain: "manufacturing",
    practice:
      "A product recall: stop shipping, find the last batch known to be good, trace who received the others, replace those, and look for the cause only once the harm has stopped.",
  },
  {
    name: "replace in service",
    words: "migrate move rotate replace upgrade switch renew swap port rename transfer",
    domain: "civil engineering",
    practice:
      "Replacing a bridge: build the new one beside the old, test it under load, move the traffic a lane at a time, and demolish the old one only when nothing uses it.",
  },
  {
    name: "order by urgency",
    words: "triage prioritise prioritize rank sort classify label backlog queue route assign",
    domain: "emergency care",
    practice:
      "Triage: give each case one quick look against fixed criteria, put it in one of a few classes, serve the classes in order, and look again at those who wait.",
  },
  {
    name: "check before it counts",
    words: "check verify review audit validate inspect test proofread approve release deploy launch publish",
    domain: "aviation",
    practice:
      "The pre-flight checklist: keep a short list of what has gone wrong before, observe each item instead of recalling it, have a second party confirm, and stop at the first that fails.",
  },
  {
    name: "tell it briefly",
    words: "summarise summarize digest report announce explain describe document write draft brief minutes",
    domain: "journalism",
    practice:
      "The inverted pyramid: decide who is reading, lead with what changed for them, add detail in falling order of importance, and attribute every claim.",
  },
  {
    name: "choose among options",
    words: "choose pick select compare decide evaluate recommend buy hire shortlist",
    domain: "procurement",
    practice:
      "A tender: fix the criteria before seeing the offers, drop those that miss a requirement, score the rest alike, and record why the runner-up lost.",
  },
  {
    name: "plan toward a date",
    words: "plan schedule organise organize prepare arrange book roadmap estimate budget",
    domain: "catering",
    practice:
      "Cooking for a service: work backward from the hour it is due, start what takes longest, have everything at hand before the rush, and keep a fallback for what may fail.",
  },
  {
    name: "cut back",
    words: "clean tidy prune remove delete archive deduplicate simplify refactor reduce trim retire",
    domain: "horticulture",
    practice:
      "Pruning a tree: take out the dead wood first, then branches that cross, never much in one season, and step back after each cut.",
  },
  {
    name: "hand over",
    words: "hand handover handoff onboard offboard delegate teach train introduce escalate",
    domain: "nursing",
    practice:
      "A shift handover: state the situation, its background, your assessment and what should happen next, then have the receiver say it back.",
  },
  {
    name: "carry into another form",
    words: "convert translate transform import export format transcribe parse extract localise localize",
    domain: "translation",
    practice:
      "Back-translation: agree a glossary, convert a sample, convert that back and compare it with the original, and list what has no equivalent instead of guessing.",
  },
  {
    name: "make two accounts agree",
    words: "reconcile merge sync resolve conflict contradiction mismatch balance align",
    domain: "bookkeeping",
    practice:
      "A bank reconciliation: fix a cut-off, tick off what both sides have, explain each remaining difference by itself, and correct with a new entry instead of erasing one.",
  },
  {
    name: "search a space",
    words: "find search research locate survey collect gather list discover monitor track",
    domain: "search and rescue",
    practice:
      "A ground search: start from the last known point, divide the area, take the likeliest sectors first, and log where nothing was found.",
  },
  {
    name: "make something new",
    words: "make create build add design implement generate compose set install configure",
    domain: "tailoring",
    practice:
      "A fitting: take the measurements, make a rough version in cheap cloth, try it on whoever it is for, and cut the real cloth only then.",
  },
];

let stems: ReadonlyMap<string, TaskShape> | undefined;

/** The shape signalled by the earliest word of a text, since a request tends to open with its verb. */
export function taskShapeOf(text: string): TaskShape | undefined {
  stems ??= new Map(SHAPES.flatMap((shape) => stemsOf(shape.words).map((stem) => [stem, shape] as const)));
  return stemsOf(text).flatMap((stem) => stems?.get(stem) ?? [])[0];
}
