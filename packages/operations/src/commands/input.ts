import { readInput } from "@fieldwork/workspace/input";

/** An argument, or for `-` all of standard input. */
export const textOrInput = async (typed: string): Promise<string> => (typed === "-" ? readInput(typed) : typed);
