// Scores `wires replay` on labelled agent trajectories. Usage: tsx scripts/bench/loops.ts <trajectories.jsonl>
//
// The published figures use half of sola-st/llm-agents-study. Bouzenia and Pradel labelled the repeated steps, and a
// rule derives each run's label from those. Borderline runs are not scored. The wire's rule was fixed before it was
// scored, and scored once, but it descends from rules that were chosen with these runs in view. On the other half
// those scored F1 0.76, against 0.78 for the plain rule (the same action and result twice running), and this one has
// not been scored there. Here the plain rule has the same F1, 0.90, but stops 6 of the 14 borderline runs: it stops an
// agent for one retry.
import { spawnSync } from "node:child_process";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { argv, fs } from "zx";
import { BIN } from "../project.ts";

const trajectory = z.object({
  label: z.enum(["loop", "healthy", "borderline"]),
  steps: z.array(z.object({ action: z.string(), observation_hash: z.string().nullable() })),
});

type Steps = z.infer<typeof trajectory>["steps"];

function wires(steps: Steps): boolean {
  const input = steps
    .map(({ action, observation_hash }) => JSON.stringify({ action, observation: observation_hash }))
    .join("\n");
  const { stdout } = spawnSync(process.execPath, [BIN, "wires", "replay", "-", "--json"], { input, encoding: "utf8" });
  return JSON.parse(stdout).trips.length > 0;
}

const twiceRunning = (steps: Steps): boolean => steps.some((step, at) => isDeepStrictEqual(step, steps[at - 1]));

const lines: string[] = fs.readFileSync(String(argv._[0]), "utf8").trim().split("\n");
const runs = lines.map((line) => trajectory.parse(JSON.parse(line)));
const count = (some: typeof runs, wanted: string): number => some.filter(({ label }) => label === wanted).length;
for (const [name, trips] of Object.entries({ "The wires": wires, "The same step twice running": twiceRunning })) {
  const tripped = runs.filter(({ steps }) => trips(steps));
  const [right, wrong, loops] = [count(tripped, "loop"), count(tripped, "healthy"), count(runs, "loop")];
  const scores = {
    precision: right / (right + wrong),
    recall: right / loops,
    F1: (2 * right) / (right + wrong + loops),
  };
  console.log(`${name}, scored without the borderline runs:`);
  for (const label of trajectory.shape.label.options)
    console.log(`  ${label}: ${count(tripped, label)} of ${count(runs, label)} tripped`);
  for (const [score, value] of Object.entries(scores)) console.log(`  ${score}: ${value.toFixed(2)}`);
}
