import { restore } from "@fieldwork/safety/live/restore";
import { argument, flag, operation } from "../../operation.ts";
import { lines, paragraphs, yellow } from "../../render/index.ts";

export default operation({
  example: "restore last --dry-run",
  details:
    "Name files, folders or branches to undo only those. Anything that has changed again since the run is left alone unless you name it. If Fieldwork was killed during the run, this lists every change since the run began and undoes only those that you name.",
  input: {
    run: argument("<run>"),
    name: argument("[name...]"),
    dryRun: flag("-n, --dry-run", "only say what would be undone"),
  },
  run: ({ run, name, dryRun = false }, { cwd }) => restore(cwd, run, name, dryRun),
  text(result, { dryRun }) {
    const { restored, left, undo } = result;
    return paragraphs(
      restored.length + left.length === 0 && `Everything is as it was before ${result.run}.`,
      restored.length > 0 &&
        lines(dryRun ? "Would undo:" : "Undid:", ...restored.map(({ name, change }) => `  ${change}: ${name}`)),
      left.length > 0 &&
        lines(yellow("Left as it is:"), ...left.map(({ name, change, reason }) => `  ${change}: ${name}. ${reason}`)),
      undo && `What this replaced is kept: \`fieldwork restore ${undo}\` brings it back.`,
    );
  },
  failed: ({ left }) => left.length > 0,
});
