import { type Command, InvalidArgumentError, Option } from "commander";
import type { Define } from "../program.ts";
import { repeated, wholeNumber } from "./options.ts";

const remote = (): Option =>
  new Option("--remote <remote>", "the remote that the workers share (default: the current branch's)");
const wait = (): Option =>
  new Option("--wait <seconds>", "stop waiting after this long with no worker (default: 60)").argParser(wholeNumber);

/** With no URL, --queue takes the next word. Anything that could hold a password is judged later, and never repeated. */
function notAWord(value: string): string {
  if (/[:@]/.test(value)) return value;
  throw new InvalidArgumentError("It must be a redis:// URL. To use FIELDWORK_QUEUE, put --queue last.");
}

export function defineQueueing(program: Command, define: Define): void {
  for (const command of program.commands.filter((each) => ["run", "do"].includes(each.name()))) {
    command
      .optionsGroup("On other machines:")
      .option("--queue [url]", "leave the work to the workers at this Redis (default: FIELDWORK_QUEUE)", notAWord)
      .option("--detach", "return as soon as it is queued")
      .addOption(wait())
      .addOption(remote())
      .option("-y, --yes", "queue it even if that publishes your uncommitted notes or unpushed commits");
    if (command.name() === "run")
      command.option("--parts <n>", "split the field into this many parts (default: by its size)", wholeNumber);
  }
  program.commandsGroup("Work on many machines:");
  define(
    "worker",
    "Work on queued runs until stopped",
    "worker --queue redis://localhost:6379 --trust main",
    () => import("../commands/worker.ts"),
  )
    .option("--queue <url>", "the Redis to take jobs from (default: FIELDWORK_QUEUE)")
    .option("--trust <branch>", "run only this branch's invocables, wires and policies (default: the remote's default)")
    .addOption(remote())
    .option("--lease <seconds>", "how long a silent worker keeps its job (default: 30)", wholeNumber)
    .option("--no-confine", "let user-defined invocables reach the worker's checkout")
    .option("--transcripts", "also push what agents said to each other")
    .optionsGroup("What a queued run may ask for:")
    .option("--with <executor>", "this coding agent: claude or codex", repeated)
    .option("--env <name>", "this environment variable of the worker's", repeated)
    .option("--path <path>", "changes to this file or folder of code", repeated)
    .option("--talk", "conversations between agents")
    .option("--timeout <seconds>", "a timeout of up to this long (default: 3600)", wholeNumber);
  define(
    "collect [run]",
    "Fetch a queued run, wait for it, or cancel it",
    "collect last --queue redis://localhost:6379",
    () => import("../commands/collect.ts"),
  )
    .option("--queue [url]", "wait for the workers at this Redis (default: FIELDWORK_QUEUE)", notAWord)
    .option("--cancel", "end it now, with the parts that are done")
    .addOption(wait())
    .addOption(remote());
}
