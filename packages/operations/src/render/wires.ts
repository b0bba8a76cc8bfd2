import { plural, RUNG_EFFECTS } from "@fieldwork/core";
import type { Catalogue } from "@fieldwork/safety/calibration/catalogue";
import { renderProblem } from "./problems.ts";
import { bold, dim, green, lines, paragraphs, red, wrapped, yellow } from "./terminal.ts";
import { renderWatched } from "./trips.ts";

/** `brief` leaves out what each wire reads and cannot see. */
export function renderCatalogue(
  { wires, coverage, incidents, blind_spots, watching, problems }: Catalogue,
  brief?: "brief",
): string {
  const shown = wires.map((wire) =>
    lines(
      `${bold(wire.name)}  ${wire.armed ? green("armed") : red("not armed")}  ${dim(`tested on ${plural(wire.incidents, "fault")} and ${plural(wire.controls, "harmless case")}`)}${wire.demoted_from ? yellow(` (demoted from ${wire.demoted_from} by rulings)`) : ""}`,
      wire.rung !== "summon" && wrapped("  ", `When it trips, ${RUNG_EFFECTS[wire.rung]}.`),
      ...wire.faults.map((fault) => wrapped("  ", yellow(fault))),
      ...(brief
        ? []
        : [
            wrapped("  ", wire.invariant),
            wrapped(dim("  Reads:  "), dim(wire.source)),
            wrapped(dim("  Window: "), dim(wire.window)),
            wrapped(dim("  Limits: "), dim(wire.limits)),
          ]),
    ),
  );
  return paragraphs(
    (brief ? lines : paragraphs)(...shown),
    lines(...problems.map(renderProblem)),
    wrapped(
      "",
      `${bold(`Coverage ${Math.round(100 * coverage)}%`)}: the armed wires trip on ${incidents.caught} of ${incidents.known} known incidents. That says nothing of faults that nobody has met yet.`,
    ),
    !brief && lines(bold("Blind spots"), ...blind_spots.map((spot) => wrapped("  - ", spot))),
    renderWatched(watching),
  );
}
