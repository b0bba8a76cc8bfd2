import type { Client } from "@fieldwork/client";
import { adviserOf } from "../field/adviser.ts";
import { LEAST_SCORES, type PairFinding } from "../field/findings.ts";
import { modelsOf } from "../field/models.ts";
import { type FieldClient, type Pass, readings } from "../field/reading.ts";
import { newIndexes } from "../tensions/candidates.ts";
import type { Memory } from "../tensions/clusters/reading.ts";
import { findingOf } from "../tensions/conflict.ts";
import { findConflicts } from "../tensions/tensions.ts";
import { mark } from "./markers.ts";
import { type Part, shareOf } from "./share.ts";

export type SentinelClient = FieldClient & Pick<Client, "cache" | "notify">;

/** Marks the notes that should cohere and do not. It writes no words of its own and certifies nothing. */
export async function sentinel(client: SentinelClient, passes: Pass[] = [], part?: Part): Promise<void> {
  // The parts of a split run must all make the same clusters, so none may go by what its own clone has read.
  const memory: Memory | undefined = part
    ? undefined
    : { load: (key) => client.cache(key), save: async (key, text) => void (await client.cache(key, text)) };
  const announce = (cost: string): Promise<void> => client.notify(cost);
  const finders = {
    models: modelsOf(client),
    adviser: await adviserOf(client),
    indexes: newIndexes(),
    memory,
    announce,
  };
  let tensions: PairFinding[] = [];
  for await (const reading of readings(client, passes)) {
    if (reading.isNew) {
      const { conflicts } = await findConflicts(reading.notes, { ...finders, share: part && shareOf(part, reading) });
      tensions = conflicts.map(findingOf);
    }
    const threshold = await client.threshold("tension", LEAST_SCORES.tension);
    await mark(
      reading,
      tensions.filter(({ score }) => score >= threshold),
    );
  }
}
