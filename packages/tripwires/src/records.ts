import * as z from "zod/mini";
import { PHASES, RUNGS, STOP_LINES } from "./wire.ts";

/** YAML reads a name of digits back as a number. */
const text = z.pipe(z.union([z.string(), z.number()]), z.transform(String));
const maybe = z.optional;

export const ORIGINS = ["genuine", "induced"] as const;

/** A report's front matter. It has no status: that is derived from the entries that follow it. */
export const report = z.object({
  record: z.literal("report"),
  trip: z.string().check(z.regex(/^[0-9a-z][0-9a-z-]{0,99}$/)),
  wire: text,
  origin: z.enum(ORIGINS),
  message: text,
  /** The same for each retry of one fault. */
  key: text,
  condition: text,
  phase: z.enum(PHASES),
  rung: z.enum(RUNGS),
  stop_line: maybe(z.enum(STOP_LINES)),
  /** The wire itself failed. */
  broke: maybe(z.boolean()),
  /** With no field, it is about this clone's engine or hooks. */
  clone: text,
  fields: z.array(text),
  invocables: z.array(text),
  run: maybe(text),
  dispatches: z.array(text),
  parked: maybe(z.boolean()),
  /** It was a command line that a person gave, which no file of the workspace defines. */
  inline: maybe(z.boolean()),
  /** Built-ins that ran as such, as under `triad`, so that a file of their name is other code. */
  pinned: maybe(z.array(text)),
  /** The code of those invocables when it tripped. */
  cause: maybe(text),
  file: maybe(text),
  subject: text,
  revision: maybe(text),
  occurrence: maybe(text),
  cutoff: text,
  producer: text,
  consumer: maybe(text),
  snapshot: maybe(text),
  loaded: maybe(text),
  source: maybe(text),
});

export const STEPS = [
  "discharged",
  "discharge-failed",
  "overruled",
  "answered",
  "resumed",
  "cancelled",
  "dismissed",
  "rung-failed",
  "decided",
] as const;

/** Something that was done about a trip. Its text is the reason, the answer or the failure. */
export const entry = z.object({
  record: z.enum(STEPS),
  trip: text,
  at: text,
  by: text,
  /** What a discharge rests on: a commit or a run. */
  evidence: maybe(text),
  text: maybe(text),
});

export const DEPOSITS = ["case", "blind-spot"] as const;

/** What a closed incident left behind: a case for a wire, or an entry on the blind-spot map. */
export const deposit = z.object({
  record: z.enum(DEPOSITS),
  title: text,
  wire: maybe(text),
  /** The trip whose report holds the evidence, or else the evidence as JSON. */
  trip: maybe(text),
  evidence: maybe(text),
  at: text,
  by: text,
});

export const ledgerRecord = z.union([report, entry, deposit]);

export type Report = z.infer<typeof report>;
export type Entry = z.infer<typeof entry>;
export type Deposit = z.infer<typeof deposit>;
export type LedgerRecord = z.infer<typeof ledgerRecord>;

/** It is about what a dispatch did, which no later look at git can make untrue. */
export const isPastEvent = ({ phase, wire, broke }: Report): boolean =>
  phase === "live" && wire !== "code-drift" && !broke;

/** The ledger mends itself, so there too the wire's silence says nothing of the cause. */
export const needsReason = (report: Report): boolean => isPastEvent(report) || report.wire === "append-only";
