import { DRIFT, firstOf, plural } from "@fieldwork/core";
import { type PatternWatchEvent, watchWithPatterns } from "@fieldwork/patterns/watching";
import type { RunEvent } from "@fieldwork/runtime/live-run";
import type { WatchOptions } from "@fieldwork/watch/watch";
import { installed } from "../../installation.ts";
import { argument, list, operation, type Person } from "../../operation.ts";
import {
  bold,
  dim,
  green,
  lines,
  red,
  renderClosed,
  renderDecision,
  renderEvidence,
  renderFindings,
  renderLog,
  renderProblem,
  renderProposal,
  renderRun,
  renderTrip,
  workspacePlace,
  wrapped,
  yellow,
} from "../../render/index.ts";
import { GRANTS } from "../options.ts";
import { Progress } from "../progress.ts";

type Told = PatternWatchEvent | Extract<RunEvent, { type: "trip" | "decision" }>;

export default operation({
  example: "watch --field adr",
  details:
    "Your uncommitted edits become part of the run, which keeps that run private to your clone. A new run starts when you accept or reject this one, switch to an unrelated branch, or change a policy, an agent or fieldwork.yaml. With more than 16 fields, name those to watch. Programs with `mode: files`, and the linker, do not work here. Restart it after changing a program's code.",
  input: {
    invocables: argument("[program...]"),
    field: list("--field <field>", "a field to watch (default: all of them)"),
    ...GRANTS,
  },
  async run(flags, person: Person) {
    // Only the models' downloads and notices are shown as progress. The rest is told by the events below.
    let progress: Progress | undefined;
    const onEvent: WatchOptions["onEvent"] = (event) => {
      if (event.type === "dispatch") return;
      if (event.type === "trip" || event.type === "decision") return onWatch(event);
      progress ??= new Progress(person);
      progress.onEvent(event);
    };
    const onWatch = (event: Told): void => {
      progress?.close();
      progress = undefined;
      if (person.json) person.printJson(event);
      else person.print(render(event));
    };
    try {
      // Like `tail -f`, it ends when whoever read its output has gone.
      const unread = person.whenUnread();
      return await person.interruptibly((interrupted) => {
        const signal = AbortSignal.any([interrupted, unread]);
        return watchWithPatterns(person.cwd, {
          ...flags,
          ...installed(),
          model: person.model,
          signal,
          onEvent,
          onWatch,
        });
      });
    } finally {
      progress?.close();
    }
  },
  text: (result) => `\n${renderRun(result)}`,
});

function render(event: Told): string {
  switch (event.type) {
    case "watching": {
      const what = event.fields.join(", ") || "for a first field";
      return `${bold(`Watching ${what}`)} in run ${event.run} ${dim(event.reason ? `(new, because ${event.reason})` : "(Ctrl-C stops)")}`;
    }
    case "saved": {
      return lines(
        event.files.length > 0 && dim(`Saved ${firstOf(event.files.map((file) => workspacePlace({ file })))}`),
        ...event.problems.slice(0, 20).map(renderProblem),
      );
    }
    case "opened":
      return lines(
        wrapped(red(event.tension.kind === DRIFT ? "Stale: " : "Conflict: "), event.tension.why ?? ""),
        renderEvidence(event.evidence, "  "),
      );
    case "closed":
      return renderClosed(event.evidence);
    case "settled":
      return dim(
        event.findings > 0
          ? `${plural(event.findings, "finding")} to review: fieldwork review ${event.run}`
          : "Nothing to review.",
      );
    case "crashed":
      return lines(
        red(`${event.invocable} ${event.reason}. It starts again in ${event.restart_ms / 1000} s.`),
        event.log && renderLog(event.log),
      );
    case "trip":
      return renderTrip(event.trip);
    case "decision":
      return renderDecision(event.decision);
    case "policies":
      return renderFindings(event.findings) || green("The policies agree again.");
    case "proposed":
      return renderProposal(event.proposal);
    case "notice":
      return yellow(event.message);
  }
}
