import { passageOf, type QuoteInContext } from "@fieldwork/canvas/passages";
import type { Review, Standing } from "@fieldwork/review/review";
import { SETTLED_KINDS } from "@fieldwork/review/selection";
import type { ShownFinding } from "@fieldwork/review/shown-finding";
import type { Workspace } from "@fieldwork/workspace/workspace";
import {
  approvalLine,
  durationOf,
  evidenceOf,
  headlineOf,
  lines,
  modelLine,
  outlookWarnings,
  renderConduct,
  renderConflict,
  renderRefused,
  renderTrip,
  sectionsOf,
  unstyled,
} from "../render/index.ts";

export interface Card extends ShownFinding {
  headline: string;
  passages: QuoteInContext[];
  /** The name under which it can be settled, if it is of such a kind. */
  settledAs?: string;
}

export interface PlanSheet extends Standing {
  /** What a reviewer should know before accepting. */
  cautions: string[];
  /** Both sides' lines, for each file whose conflict is open. */
  contested: { path: string; lines: string }[];
}

export interface ReviewSheet extends PlanSheet {
  sections: { title: string; cards: Card[] }[];
  model: string;
  duration: string;
}

function cautionsOf(review: Standing): string[] {
  const { run, dispatch, trips } = review;
  const own = run.dispatches.filter((each) => !dispatch || each.id === dispatch);
  return [
    ...own.map((each) => (each.reason ? lines(`${each.invocable} ${each.reason}.`, renderRefused(each)) : "")),
    renderConduct(own),
    ...trips.map(renderTrip),
    outlookWarnings(review),
    approvalLine(review).trim(),
  ]
    .filter(Boolean)
    .map(unstyled);
}

export function planSheet(standing: Standing): PlanSheet {
  const { conflicts = [] } = standing.outlook ?? {};
  const contested = conflicts.map((each) => ({
    path: each.path,
    lines: unstyled(renderConflict({ ...each, path: "" })),
  }));
  return { ...standing, cautions: cautionsOf(standing), contested };
}

/** A review as a page shows it: in the terminal's words and order, with each passage among its neighbours. */
export async function reviewSheet(workspace: Workspace, review: Review): Promise<ReviewSheet> {
  const { findings, ...rest } = review;
  const { field } = await workspace.store.at(review.tip);
  const sections = sectionsOf(findings).map(({ title, findings: listed }) => ({
    title,
    cards: listed.map((finding) => ({
      ...finding,
      headline: headlineOf(finding),
      settledAs:
        finding.author !== "linker" && SETTLED_KINDS.includes(finding.kind)
          ? (finding.drift?.[0] ?? finding).id
          : undefined,
      passages: evidenceOf(finding).map((evidence) => passageOf(field, evidence)),
    })),
  }));
  return {
    ...planSheet(rest),
    sections,
    model: modelLine(review.run),
    duration: durationOf(review.run),
  };
}
