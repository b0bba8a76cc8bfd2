import { type Command, Option } from "commander";
import type { Define } from "../program.ts";

export function defineGuarding(program: Command, define: Define): void {
  program.commandsGroup("Tripwires:");
  const trips = define(
    "trips",
    "List what has tripped, and the confidence that is left",
    "trips",
    () => import("../commands/trips.ts"),
  )
    .allowExcessArguments(false)
    .helpCommand(false);
  define(
    "show [trip]",
    "Print a trip's report, its history and the ways out",
    "trips show last",
    () => import("../commands/trips-show.ts"),
    trips,
  );
  define(
    "discharge <trip> [command...]",
    "Close a trip, if its wire agrees that the fault is gone",
    "trips discharge last --rerun",
    () => import("../commands/trips-discharge.ts"),
    trips,
  )
    .option("--reason <text>", "what caused it, and what you changed")
    .addOption(
      new Option("--rerun", "run what tripped again, under the wires; after --, a mended `exec` command").conflicts(
        "evidence",
      ),
    )
    .option("--evidence <run>", "a run that has done so already");
  define(
    "overrule <trip>",
    "Rule that the invariant was wrong",
    'trips overrule last --reason "It polls on purpose"',
    () => import("../commands/trips-overrule.ts"),
    trips,
  ).option("--reason <text>", "why it was wrong");
  define(
    "answer <trip> [text]",
    "Answer the investigation of a parked dispatch",
    'trips answer last "It retried a refused write"',
    () => import("../commands/trips-answer.ts"),
    trips,
  ).option("--by <invocable>", "let a reviewing invocable answer");
  define(
    "resume <trip>",
    "Go on with a parked dispatch, once it is answered and discharged",
    "trips resume last",
    () => import("../commands/trips-resume.ts"),
    trips,
  );
  define(
    "cancel <trip>",
    "End a parked dispatch for good; its branch stays",
    "trips cancel last",
    () => import("../commands/trips-cancel.ts"),
    trips,
  );
  define(
    "dismiss <trip>",
    "Clear a trip's notice, which restores nothing",
    "trips dismiss last",
    () => import("../commands/trips-dismiss.ts"),
    trips,
  );

  define(
    "restore <run> [name...]",
    "Undo what changed in your checkout while a run was unconfined",
    "restore last --dry-run",
    () => import("../commands/restore.ts"),
  ).option("-n, --dry-run", "only say what would be undone");

  const wires = define(
    "wires",
    "List the wires, their coverage and their blind spots",
    "wires",
    () => import("../commands/wires.ts"),
  )
    .allowExcessArguments(false)
    .helpCommand(false);
  define(
    "calibrate",
    "Run every wire on its cases, and arm your own that pass",
    "wires calibrate",
    () => import("../commands/wires-calibrate.ts"),
    wires,
  );
  define(
    "drill <wire>",
    "Induce a trip, which tests detection and counts for nothing",
    "wires drill livelock",
    () => import("../commands/wires-drill.ts"),
    wires,
  );
  define(
    "replay <file>",
    "Look for a loop in {action, observation} lines; - reads stdin",
    "wires replay trace.jsonl",
    () => import("../commands/wires-replay.ts"),
    wires,
  );
  define(
    "incident <what>",
    "Record a fault that no wire reported",
    'wires incident "An agent emptied a note"',
    () => import("../commands/wires-incident.ts"),
    wires,
  )
    .option("--evidence <file>", "a trace, or evidence as a report shows it")
    .option("--wire <wire>", "make it a case for this wire, which must trip on it");
}
