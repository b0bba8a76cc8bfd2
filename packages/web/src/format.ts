import { nounFor } from "@fieldwork/core";

export const counted = (count: number, noun: string): string => `${count.toLocaleString("en")} ${nounFor(count, noun)}`;

export const percent = (share: number): string => `${Math.round(100 * share)}%`;

export const formatTime = (time: string): string =>
  new Date(time).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** A built-in type goes by its bare name. */
export const scopeName = (id: string): string => id.replace(/^core\//, "");
