import type { DispatchRecord } from "@fieldwork/ledger/run-record";
import { dim, lines, paragraphs, wrapped, yellow } from "./terminal.ts";

const VERBS = { refusal: "refused", question: "asks", escalation: "needs a person" };

/** A reply that no requester has dealt with, so that it falls to the person. */
export const isForPerson = ({ reply, parent }: DispatchRecord): boolean =>
  reply !== undefined && (!parent || reply.kind === "escalation");

/** What agents answered instead of working, and what the judge holds against their work. */
export function renderConduct(dispatches: readonly DispatchRecord[]): string {
  return paragraphs(
    lines(
      ...dispatches.map((record) => {
        const { reply, agent = record.invocable } = record;
        return reply && wrapped((isForPerson(record) ? yellow : dim)(`${agent} ${VERBS[reply.kind]}: `), reply.text);
      }),
    ),
    ...dispatches.flatMap(({ breaches = [], invocable, agent = invocable }) =>
      breaches.map(({ policy, rule, source, passage }) =>
        lines(
          yellow(`What ${agent} wrote seems to go against ${policy.startsWith("policies/") ? policy : `a ${policy}`}:`),
          wrapped(`  ${dim("rule:")} `, `“${rule}”`),
          wrapped(`  ${dim(`${source}:`)} `, `“${passage}”`),
        ),
      ),
    ),
  );
}
