import { passageOf, type QuoteInContext } from "@fieldwork/canvas/passages";
import { type Settlement, settlementsOf } from "@fieldwork/canvas/settled-findings";
import type { Review } from "@fieldwork/review/review";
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
  renderRefused,
  renderTrip,
  sectionsOf,
  unstyled,
} from "../render/index.ts";

export interface Card extends ShownFinding {
  headline: string;
  passages: QuoteInContext[];
  settlement?: Settlement;
}

export interface ReviewSheet extends Omit<Review, "findings"> {
  sections: { title: string; cards: Card[] }[];
  /** What a reviewer should know before accepting. */
  cautions: string[];
  model: string;
  duration: string;
}

function cautionsOf(review: Review): string[] {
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

/** A review as a page shows it: in the terminal's words and order, with each passage among its neighbours. */
export async function reviewSheet(workspace: Workspace, review: Review): Promise<ReviewSheet> {
  const { findings, ...rest } = review;
  const [{ field }, settlements] = await Promise.all([
    workspace.store.at(review.tip),
    settlementsOf(workspace, review),
  ]);
  const sections = sectionsOf(findings).map(({ title, findings: listed }) => ({
    title,
    cards: listed.map((finding) => ({
      ...finding,
      headline: headlineOf(finding),
      settlement: settlements.get(finding.commit ?? finding.id),
      passages: evidenceOf(finding)
        .filter(({ quote }) => finding.kind !== "change" || quote)
        .map((evidence) => passageOf(field, evidence)),
    })),
  }));
  return {
    ...rest,
    sections,
    cautions: cautionsOf(review),
    model: modelLine(review.run),
    duration: durationOf(review.run),
  };
}
