import { passageOf, type QuoteInContext } from "@fieldwork/canvas/passages";
import type { Review, Standing } from "@fieldwork/review/review";
import type { ShownFinding } from "@fieldwork/review/shown-finding";
import type { Workspace } from "@fieldwork/workspace/workspace";
import {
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
  const { run, dispatch, trips, outlook, id } = review;
  const own = run.dispatches.filter((each) => !dispatch || each.id === dispatch);
  return [
    ...own.map((each) => (each.reason ? lines(`${each.invocable} ${each.reason}.`, renderRefused(each)) : "")),
    renderConduct(own),
    ...trips.map(renderTrip),
    outlookWarnings(review),
    outlook?.policies?.files.length ? `Its policies bind nobody until you run: fieldwork policy approve ${id}` : "",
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
      passages: evidenceOf(finding)
        .filter(({ quote }) => finding.kind !== "change" || quote)
        .map((evidence) => passageOf(field, evidence)),
    })),
  }));
  return {
    ...planSheet(rest),
    sections,
    model: modelLine(review.run),
    duration: durationOf(review.run),
  };
}
