import { plural } from "@fieldwork/core/plural";
import { doctor } from "@fieldwork/operations/doctor/doctor";
import type { Context, Outcome } from "../outcome.ts";
import { dim, green, lines, paragraphs, red, table, yellow } from "../render/terminal.ts";

const PAINT = { ok: green, note: yellow, problem: red };

export async function run({ cwd }: Context, options: { fix?: boolean; model?: string }): Promise<Outcome> {
  const json = await doctor(cwd, options);
  const problems = json.checks.filter(({ status }) => status === "problem");
  const mendable = problems.filter(({ repairs }) => repairs).length;
  const rows = json.checks.flatMap(({ check, status, message, hint, repairs = [] }) =>
    [...message.split("\n"), ...repairs.map((step) => `--fix would ${step}`), ...(hint ? [dim(hint)] : [])].map(
      (line, at) => (at === 0 ? [PAINT[status](status), check, line] : ["", "", line]),
    ),
  );
  const text = (): string =>
    paragraphs(
      json.repaired.length > 0 && lines("Repaired:", ...json.repaired.map((step) => `  ${step}`)),
      table(rows),
      problems.length === 0
        ? "Nothing is wrong."
        : `${plural(problems.length, "problem")}.${mendable > 0 && !options.fix ? ` \`fieldwork doctor --fix\` repairs ${mendable}.` : ""}`,
    );
  return { json, text, failed: problems.length > 0 };
}
