import type { Card, PlanSheet, ReviewSheet } from "@fieldwork/operations/canvas/review-sheet";
import { useState } from "preact/hooks";
import { useLoaded } from "../hooks.ts";
import { type RequestError, write } from "../requests.ts";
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
  /** Those that were dropped when `plan` was made. */
  planned: Card[];
  setDropped(dropped: Card[]): void;
  setSides(sides: Record<string, Side>): void;
  /** Plans again, for a change that no event told of. */
  refresh(): void;
}

const nameOf = ({ commit, id }: Card): string => commit ?? id;

/** Plans again whenever the choices change, or the branch or the working tree moves. */
export function usePlanning(sheet: ReviewSheet, query: URLSearchParams): Planning {
  const cards = sheet.sections.flatMap((section) => section.cards);
  const undecided = cards.filter(({ number }) => sheet.fates[number]?.state !== "accepted");
  const [dropped, setDropped] = useDrops(sheet.id, undecided, query);
  const [settle, setSides] = useState<Record<string, Side>>({});
  const [round, setRound] = useState(0);
  const choices = { without: dropped.map(nameOf), settle };
  const asked = JSON.stringify(choices);
  const { data, error } = useLoaded(
    `${sheet.tip} ${round} ${asked}`,
    async () => ({
      asked,
      without: choices.without,
      shown: sheet.tip,
      plan: await write("plan", { run: sheet.id, ...choices }),
    }),
    ["refs", "field"],
  );
  const latest = data?.shown === sheet.tip ? data : undefined;
  const isBehind = latest !== undefined && latest.plan.tip !== sheet.tip;
  const isPlain = dropped.length + Object.keys(settle).length === 0;
  return {
    plan: latest && !isBehind ? latest.plan : sheet,
    isCurrent: !error && !isBehind && (latest ? latest.asked === asked : isPlain),
    planned: cards.filter((card) => latest?.without.includes(nameOf(card))),
    ...{ isBehind, error, choices, dropped, setDropped, setSides },
    refresh: () => setRound((count) => count + 1),
  };
}
