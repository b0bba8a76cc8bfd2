import { RUNGS } from "@fieldwork/core";
import * as z from "zod/mini";
import { PHASES, STOP_LINES } from "./wire.ts";

/** YAML reads a name of digits back as a number. */
const text = z.pipe(z.union([z.string(), z.number()]), z.transform(String));
const maybe = z.optional;

export const ORIGINS = ["genuine", "induced"] as const;

/** A report's front matter. It has no status: that is derived from the entries that follow it. */
export const tripReportSchema = z.object({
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
  /** The clone in which it tripped. A trip with no field concerns only that clone's runtime or hooks. */
  clone: text,
  fields: z.array(text),
  invocables: z.array(text),
  run: maybe(text),
  dispatches: z.array(text),
  parked: maybe(z.boolean()),
  /** The invocable was a command line that a person gave, which no file of the workspace defines. */
  inline: maybe(z.boolean()),
  /** The invocables that ran as built-ins, as under `triad`, whatever file of the workspace has the same name. */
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

export const ENTRY_KINDS = [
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
export const tripEntrySchema = z.object({
  record: z.enum(ENTRY_KINDS),
  trip: text,
  at: text,
  by: text,
  /** What a discharge rests on: a commit or a run. */
  evidence: maybe(text),
  text: maybe(text),
});

export const DEPOSITS = ["case", "blind-spot"] as const;

/** What a closed incident left behind: a case for a wire, or an entry on the blind-spot map. */
export const depositSchema = z.object({
  record: z.enum(DEPOSITS),
  title: text,
  wire: maybe(text),
  /** The trip whose report holds the evidence, or else the evidence as JSON. */
  trip: maybe(text),
  evidence: maybe(text),
  at: text,
  by: text,
});

export const tripRecordSchema = z.union([tripReportSchema, tripEntrySchema, depositSchema]);

export type TripReport = z.infer<typeof tripReportSchema>;
export type TripEntry = z.infer<typeof tripEntrySchema>;
export type Deposit = z.infer<typeof depositSchema>;
export type TripRecord = z.infer<typeof tripRecordSchema>;

/** Whether the trip is about something that a dispatch did, which no later check of git can disprove. */
export const isPastEvent = ({ phase, wire, broke }: TripReport): boolean =>
  phase === "live" && wire !== "code-drift" && !broke;

/**
 * Whether a discharge needs a person's reason, because a silent wire proves nothing: the trip is a past event, or is
 * about the ledger, which repairs itself.
 */
export const needsReason = (report: TripReport): boolean => isPastEvent(report) || report.wire === "append-only";
