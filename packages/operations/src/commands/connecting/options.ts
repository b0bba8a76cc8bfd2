import { AGENT_NAMES } from "@fieldwork/governance/coding-agents";
import { choice, option, required } from "../../operation.ts";

export const agent = required(choice("<agent>", "the coding agent", AGENT_NAMES));
export const workspace = option("--workspace <dir>", "the workspace's path from the top of the repository");
