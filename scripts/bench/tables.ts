import { os } from "zx";
import { output } from "../project.ts";

export const rounded = (value: number): string =>
  value.toLocaleString("en", value < 10 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 0 });

export const duration = (ms: number): string => (ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${rounded(ms)} ms`);

export function table(heads: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string => `| ${cells.join(" | ")} |`;
  return [line(heads), `|${"---|".repeat(heads.length)}`, ...rows.map(line)].join("\n");
}

/** Where the figures come from. Ask before the first is taken, for the load. */
export function machine(): string {
  const git = output(".", "git", "--version").trim().replace(" version", "");
  return `Measured on ${os.availableParallelism()} cores (${os.cpus()[0]?.model}), with Node ${process.versions.node} and ${git} on ${os.type()}. The load was ${os.loadavg()[0]?.toFixed(1)} at the start.`;
}
