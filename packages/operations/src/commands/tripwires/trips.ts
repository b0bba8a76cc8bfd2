import { plural } from "@fieldwork/core";
import { trips } from "@fieldwork/safety/trips/list";
import { inWorkspace } from "@fieldwork/workspace/workspace";
import { operation } from "../../operation.ts";
import { dim, lines, paragraphs, renderTrip, renderWatched, tripHeadline } from "../../render/index.ts";

const CLOSED_SHOWN = 10;

export default operation({
  details:
    "Confidence starts at 1. Each open trip multiplies it by 0.7, or by 0.9 if the trip blocks nothing, down to 0.25. Lower confidence runs fewer programs at once and raises the thresholds for links and pattern matches, but never hides conflicts. Below 0.75, `accept` needs a terminal or --attended.",
  input: {},
  run: (_, { cwd }) => inWorkspace(cwd, trips),
  text({ trips, confidence, watching }) {
    const open = trips.filter(({ status }) => status === "open");
    const closed = trips.filter(({ status }) => status !== "open");
    const counting = open.filter(({ counts }) => counts).length;
    return paragraphs(
      ...open.map((trip) =>
        trip.origin === "genuine" && !trip.counts
          ? `${tripHeadline(trip)} ${dim("(another clone's, and holds nothing here)")}`
          : trip.dismissed
            ? `${tripHeadline(trip)} ${dim("(dismissed, and still in force)")}`
            : renderTrip(trip),
      ),
      lines(
        ...closed
          .slice(0, CLOSED_SHOWN)
          .map(
            (trip) =>
              `${tripHeadline(trip)}${trip.investigation === "open" || trip.investigation === "answered" ? "; its work is still paused" : ""}`,
          ),
        closed.length > CLOSED_SHOWN && dim(`and ${closed.length - CLOSED_SHOWN} older ones`),
      ),
      lines(
        counting > 0
          ? `Confidence ${confidence}, with ${plural(counting, "trip")} in force.`
          : `No trip is in force${watching.nothing ? "" : `, and confidence is ${confidence}`}.`,
        renderWatched(watching),
      ),
    );
  },
});
