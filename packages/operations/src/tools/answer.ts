import { answerByTool } from "@fieldwork/mailbox/tool-calls";
import * as z from "zod";
import { operation } from "../operation.ts";
import type { ConnectedAgent } from "./agent.ts";

export default operation({
  description: "Answer Fieldwork's open requests, as its model. Gives the next batch, or the result.",
  input: {
    answers: z.array(z.looseObject({})).optional().describe("Each is {id, value} or {id, text}"),
    job: z.string().optional(),
    offset: z.int().min(0).optional(),
  },
  // It changes the mailbox, and opens no run of the connection's.
  writes: () => false,
  run: (asking, { caller }: ConnectedAgent) => answerByTool(caller, asking),
});
