import { type Command, Option } from "commander";
import type { Define } from "../program.ts";
import { at, guideline, noCommit, repeated, wholeNumber } from "./options.ts";

function withDraft(command: Command): Command {
  return command
    .option("--why <explanation>", "the reason for the rule")
    .option("--name <name>", "the policy's name (default: its first words)")
    .option("--agent <agent>", "an agent that it binds (default: all)", repeated)
    .addOption(
      new Option("--amend <policy>", "reword this policy; one line is added to the constitution").conflicts("name"),
    );
}

function withSelection(command: Command): Command {
  return command
    .option("--search <words>", "only messages that hold all these words")
    .option("--limit <n>", "only the latest so many", wholeNumber, 200);
}

function definePolicy(policy: Command, define: Define): void {
  define(
    "show [agent]",
    "Show the policies in force, and where each came from",
    "policy show writer --for editor",
    () => import("../commands/policy-show.ts"),
    policy,
  )
    .alias("list")
    .option("--for <requester>", "an agent that asks it; repeat for a chain, first requester first", repeated)
    .addOption(guideline())
    .option("--prompt", "print the system prompt that it would get");
  withDraft(
    define(
      "propose <rule> [explanation]",
      "Put a policy on a branch and check it; takes a sentence, a file or -",
      'policy propose "Never deploy on a Friday." --why "Nobody is there to roll back."',
      () => import("../commands/policy-propose.ts"),
      policy,
    ),
  );
  withDraft(
    define(
      "check [what]",
      "Check a policy, a run, a branch, a file or a sentence against the rest",
      "policy check last",
      () => import("../commands/policy-check.ts"),
      policy,
    ),
  );
  define(
    "approve [what]",
    "Approve exactly the present text of a policy, the constitution, a run or a branch",
    "policy approve constitution",
    () => import("../commands/policy-approve.ts"),
    policy,
  )
    .option("--key <file>", "the SSH key to sign with (default: the one that git signs with)")
    .option("--staged", "approve what is staged, where the file on disk differs")
    .option("--despite-findings", "approve although it seems to go against another policy")
    .option("--no-accept", "leave a run that proposes only policies unaccepted")
    .option("-y, --yes", "do not ask");
  define(
    "review [what]",
    "Compare every policy with the constitution and with every other",
    "policy review",
    () => import("../commands/policy-review.ts"),
    policy,
  ).addOption(at());
  define(
    "init",
    "Write the starting constitution and policies that are missing",
    "policy init",
    () => import("../commands/policy-init.ts"),
    policy,
  );
}

function defineAgent(agent: Command, define: Define): void {
  define("list", "List the agents", "agent list", () => import("../commands/agent-list.ts"), agent);
  define(
    "new <name> [brief]",
    "Write an agent's file",
    'agent new editor "You check notes for clarity."',
    () => import("../commands/agent-new.ts"),
    agent,
  )
    .option("--invocable <name>", "what does its work (default: the pattern that matches each request)")
    .option("--policy <name>", "a policy that it adopts", repeated)
    .option("--library <pattern>", "a shared pattern that it has, or a glob (default: all)", repeated)
    .addOption(noCommit());
  withSelection(
    define(
      "memory <agent>",
      "Show what an agent has said and heard on the record",
      "agent memory editor --search deadline",
      () => import("../commands/agent-memory.ts"),
      agent,
    ),
  );
  define(
    "forget <agent> <guideline>",
    "Lift a guideline that an agent remembers",
    "agent forget editor 7k2m9x4a",
    () => import("../commands/agent-forget.ts"),
    agent,
  );
}

export function defineGoverning(program: Command, define: Define): void {
  program.commandsGroup("Govern the agents:");
  definePolicy(
    program.command("policy").description("Show, propose, check and approve policies").helpCommand(false),
    define,
  );
  defineAgent(
    program.command("agent").description("Make agents, and see what they remember").helpCommand(false),
    define,
  );
  withSelection(
    define(
      "audit [run]",
      "Read what agents said to each other, on the record and off",
      "audit last --agent editor",
      () => import("../commands/audit.ts"),
    ),
  ).option("--agent <agent>", "only what this agent sent or got");
}
