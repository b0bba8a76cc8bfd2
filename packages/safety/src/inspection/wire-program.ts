import { digest, FieldworkError, oneLine, RUNGS } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { definition as invocable } from "@fieldwork/runtime/invocables/invocable";
import { InvocableProcess } from "@fieldwork/runtime/process/invocable-process";
import { readFrontMatter } from "@fieldwork/store/format/front-matter";
import { checked } from "@fieldwork/store/format/schemas";
import { decode } from "@fieldwork/store/format/text";
import { WIRES } from "@fieldwork/tripwires/catalogue";
import type { Evidence } from "@fieldwork/tripwires/evidence";
import type { CalibrationCase, Violation, Wire } from "@fieldwork/tripwires/wire";
import * as z from "zod";

const TIMEOUT_MS = 10_000;
const OUTPUT_CHARS = 1_000_000;
const MOST_FINDINGS = 20;

const sentence = (what: string): z.ZodString => z.string(`must say ${what}`).min(1, `must say ${what}`);
const samples = z
  .record(
    z.string(),
    z.record(z.string(), z.union([z.string(), z.number().transform(String), z.null()])),
    "must map each case's name to its files, and each path to its text",
  )
  .default({});

/** The front matter of a wire. The JSON Schema for editors is made from this. */
export const wireDefinition = z.object({
  executable: invocable.shape.executable.describe("The program and its arguments, relative to the workspace."),
  invariant: sentence("what always holds, in one sentence").describe("What always holds."),
  evidence: sentence("what the wire reads").default("The files that a commit or a run changes."),
  window: sentence("how far back the wire looks").default("One commit, or one run."),
  limits: sentence("what the wire cannot see").describe("What it cannot see."),
  phases: z.array(z.enum(["commit", "run"], "must be commit or run"), "must be a list").default(["commit", "run"]),
  rung: z.enum(RUNGS, `must be one of ${RUNGS.join(", ")}`).default("stop-line"),
  timeout_ms: invocable.shape.timeout_ms.describe(`By default, ${TIMEOUT_MS}.`),
  incidents: samples.describe("Changes that it must trip on."),
  controls: samples.describe("Healthy changes that it must pass."),
});

type Definition = z.infer<typeof wireDefinition>;

const finding = z.object({
  message: z.string().min(1),
  file: z.string().optional(),
  line: z.int().positive().optional(),
});

const casesOf = (named: Definition["incidents"]): CalibrationCase[] =>
  Object.entries(named).map(([name, files]) => ({
    name,
    evidence: {
      files: Object.entries(files).map(([path, after]) => ({ path, before: after === null ? "" : null, after })),
    },
  }));

export function defineWire(
  repository: Repository,
  name: string,
  content: Uint8Array | string,
): { definition: Definition; wire: Wire } {
  const refuse = (message: string): FieldworkError => new FieldworkError("VALIDATION_ERROR", message);
  if (!/^[a-z0-9][a-z0-9-]{0,63}$/.test(name))
    throw refuse("A wire's file is named with up to 64 of a-z, 0-9 and hyphens.");
  if (WIRES.some((wire) => wire.name === name))
    throw refuse(`${name} is a built-in wire, which a file cannot replace.`);
  const front = readFrontMatter(decode(content));
  if (!front) throw refuse("A wire needs front matter with `executable`, `invariant` and `limits`.");
  const definition = checked<Definition>(wireDefinition, front.data, front, "invalid-wire");
  const { invariant, evidence: source, window, limits, phases, rung } = definition;
  const wire: Wire = {
    ...{ name, invariant, source, window, limits, rung },
    phases: phases.includes("commit") ? [...phases, "accept", "check"] : phases,
    stopLine: "custom",
    incidents: casesOf(definition.incidents),
    controls: casesOf(definition.controls),
    check: (evidence) => (evidence.files ? ask(repository, definition, evidence) : []),
  };
  return { definition, wire };
}

/** It gets the same small environment as an invocable, so a hook's `GIT_DIR` cannot lead its own git commands here. */
async function ask(
  { root }: Repository,
  { executable, timeout_ms = TIMEOUT_MS }: Definition,
  { files }: Evidence,
): Promise<Violation[]> {
  const command = executable.map((word, at) => (at === 0 && word === "node" ? process.execPath : word));
  const child = new InvocableProcess(command, {
    cwd: root,
    timeoutMs: timeout_ms,
    variables: {},
    passed: [],
    reopensOutput: true,
    confined: false,
  });
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    output += text;
    if (output.length > OUTPUT_CHARS) child.stop("printed too much");
  });
  child.stdin?.end(`${JSON.stringify({ files })}\n`);
  await child.drain();
  const said = /^\w*Error\b.*/m.exec(child.log)?.[0] ?? child.log.trim().split("\n").at(-1);
  if (child.failure) throw new Error(`it ${child.failure}.${said ? ` ${oneLine(said, 200)}` : ""}`);
  const lines = output.split("\n").filter((line) => line.trim() !== "");
  return lines.slice(0, MOST_FINDINGS).map((line) => {
    const { data } = finding.safeParse(line.trimStart().startsWith("{") ? JSON.parse(line) : undefined);
    if (!data) throw new Error(`it printed a line that is no {"message": …}: ${oneLine(line, 80)}`);
    return { ...data, condition: `finding-${digest([data.message, data.file], 12)}` };
  });
}
