import type { Card, PlanSheet, ReviewSheet } from "@fieldwork/operations/canvas/review-sheet";
import { useRef, useState } from "preact/hooks";
import type { RequestError } from "../failures.ts";
import { useLoaded } from "../hooks.ts";
import { write } from "../requests.ts";
import { useDrops } from "./drops.ts";

export type Side = "mine" | "theirs";

/** The reviewer's choices, and what the server says that accepting would do with them. */
export interface Planning {
  plan: PlanSheet;
  /** False while `plan` is still that of earlier choices. */
  isCurrent: boolean;
  /** The run has gained or lost findings since it was shown, so no plan fits the cards. */
  isBehind: boolean;
  error?: RequestError;
  /** The choices as the server takes them. */
  choices: { without: string[]; settle: Record<string, Side> };
  dropped: Card[];
  setDropped(dropped: Card[]): void;
  setSides(sides: Record<string, Side>): void;
  /** Plans again, for a change that no event told of. */
  refresh(): void;
}

/** Plans again whenever the choices change, or the branch or the working tree moves. */
export function usePlanning(sheet: ReviewSheet, query: URLSearchParams): Planning {
  const cards = sheet.sections.flatMap((section) => section.cards);
  const undecided = cards.filter(({ number }) => sheet.fates[number]?.state !== "accepted");
  const [dropped, setDropped] = useDrops(sheet.id, undecided, query);
  const [settle, setSides] = useState<Record<string, Side>>({});
  const [round, setRound] = useState(0);
  const choices = { without: dropped.map(({ commit, id }) => commit ?? id), settle };
  const asked = JSON.stringify(choices);
  const key = `${sheet.tip} ${round} ${asked}`;
  // Findings are dropped faster than plans are made. So one is asked for at a time, and only for the newest choices.
  const { current: queue } = useRef({ key, last: Promise.resolve<unknown>(undefined) });
  queue.key = key;
  const load = async () => {
    const turn = queue.last.then(() => (queue.key === key ? write("plan", { run: sheet.id, ...choices }) : undefined));
    queue.last = turn.catch(() => undefined);
    const plan = await turn;
    return plan && { asked, shown: sheet.tip, plan };
  };
  const { data, error } = useLoaded(key, load, ["refs", "field"]);
  const latest = data?.shown === sheet.tip ? data : undefined;
  const isBehind = latest !== undefined && latest.plan.tip !== sheet.tip;
  const isPlain = dropped.length + Object.keys(settle).length === 0;
  return {
    plan: latest && !isBehind ? latest.plan : sheet,
    isCurrent: !error && !isBehind && (latest ? latest.asked === asked : isPlain),
    ...{ isBehind, error, choices, dropped, setDropped, setSides },
    refresh: () => setRound((count) => count + 1),
  };
}
