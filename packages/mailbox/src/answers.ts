import { FieldworkError, isTooDeep, oneLine, TOO_DEEP } from "@fieldwork/core";
import { readerFor } from "@fieldwork/models/complete/schema";
import * as z from "zod";
import type { Job, PostedRequest } from "./job.ts";

export interface Rejection {
  id: string;
  fault: string;
}

const FORM = '{"answers": [{"id": "…", "value": …}]}';

const answerSchema = z.object({ id: z.string(), value: z.unknown().optional(), text: z.string().optional() });
type Answer = z.infer<typeof answerSchema>;

/** What was handed to `fieldwork answer`, as a list whose entries are yet to be checked. */
export function answersIn(text: string): unknown[] {
  const refuse = (why: string): never => {
    throw new FieldworkError("INVALID_REQUEST", `No answer was taken: ${why}`, { hint: `Send ${FORM}.` });
  };
  if (text.trim() === "") return [];
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    refuse(`the input is not JSON. ${oneLine(String(error), 200)}`);
  }
  if (isTooDeep(value)) refuse(`the input ${TOO_DEEP}.`);
  return z.object({ answers: z.array(z.unknown()) }).safeParse(value).data?.answers ?? refuse("it has no `answers`.");
}

/** An agent may put JSON in a string, or plain text under `value`. */
function replyOf({ value, text }: Answer, { schema }: PostedRequest): string {
  if (value === undefined) return text ?? "";
  const json = JSON.stringify(value);
  return typeof value === "string" && (!schema || readerFor(schema)(json).fault) ? value : json;
}

/** Keeps each answer that fits its request. `jobs` are those that the agent may see, and `named` those that it answered. */
export function takeAnswers(jobs: Job[], answers: unknown[]): { named: Job[]; rejected: Rejection[] } {
  const named = new Set<Job>();
  const faultOf = (answer: Answer): string | undefined => {
    const job = jobs.find(({ id }) => new RegExp(`^${id}-[\\da-f]{8}$`).test(answer.id));
    if (job) named.add(job);
    // Sending an answer twice does no harm, and the first stands.
    if (job && (job.result || job.answer(answer.id))) return undefined;
    const request = job?.request(answer.id);
    if (!job || !request) return "no open request has this id";
    const reply = replyOf(answer, request);
    const { fault } = reply === "" ? { fault: "it has no `value` and no `text`" } : readerFor(request.schema)(reply);
    if (fault === undefined) job.keep(answer.id, reply);
    return fault;
  };
  const rejected = answers.flatMap((given, at) => {
    const answer = answerSchema.safeParse(given).data;
    const fault = answer ? faultOf(answer) : "an answer is an object with an `id`, and a `value` or a string `text`";
    return fault ? { id: oneLine(answer?.id ?? `number ${at + 1}`, 40), fault: oneLine(fault, 200) } : [];
  });
  return { named: [...named], rejected };
}
