import { plural } from "@fieldwork/core";
import { doctor } from "../../doctor/doctor.ts";
import { flag, operation } from "../../operation.ts";
import { dim, green, lines, paragraphs, red, table, yellow } from "../../render/index.ts";

const PAINT = { ok: green, note: yellow, problem: red };

export default operation({
  example: "doctor --fix",
  details:
    "This uses no network, and works even if fieldwork.yaml is broken. It exits with 1 if it finds a problem. --fix discards a damaged search index, deletes what killed processes left behind, and marks their runs as failed.",
  input: { fix: flag("--fix", "make the repairs") },
  run: ({ fix }, { cwd, model }) => doctor(cwd, { fix, model }),
  text({ checks, repaired }, { fix }) {
    const problems = checks.filter(({ status }) => status === "problem");
    const mendable = problems.filter(({ repairs }) => repairs).length;
    const rows = checks.flatMap(({ check, status, message, hint, repairs = [] }) =>
      [...message.split("\n"), ...repairs.map((step) => `--fix would ${step}`), ...(hint ? [dim(hint)] : [])].map(
        (line, at) => (at === 0 ? [PAINT[status](status), check, line] : ["", "", line]),
      ),
    );
    return paragraphs(
      repaired.length > 0 && lines("Repaired:", ...repaired.map((step) => `  ${step}`)),
      table(rows),
      problems.length === 0
        ? "Nothing is wrong."
        : `${plural(problems.length, "problem")}.${mendable > 0 && !fix ? ` \`fieldwork doctor --fix\` repairs ${mendable}.` : ""}`,
    );
  },
  failed: ({ checks }) => checks.some(({ status }) => status === "problem"),
});
