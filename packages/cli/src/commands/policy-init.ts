import { addStarter } from "@fieldwork/policy/agents";
import { inCheckout } from "@fieldwork/workspace/workspace";
import type { Context, Outcome } from "../outcome.ts";
import { lines } from "../render/terminal.ts";

export async function run({ cwd }: Context): Promise<Outcome> {
  const json = await inCheckout(cwd, addStarter);
  const approval = json.files.includes("policies/constitution.md")
    ? " run `fieldwork policy approve constitution`,"
    : "";
  const text = (): string =>
    json.files.length === 0
      ? "This workspace has all the starting policies already."
      : lines(...json.files.map((file) => `Wrote ${file}`), `Read and edit them,${approval} and commit them.`);
  return { json, text };
}
