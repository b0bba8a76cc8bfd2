import type { Chunk, Client, DeclaredChunk } from "@fieldwork/client";
import type { Pass, Reading } from "../field/reading.ts";
import { DRIFT } from "../notes/note.ts";
import { proposeAbout } from "../questioner/homes.ts";

type Finding = Awaited<ReturnType<Client["drift"]>>[number];

const squeezed = (text: string): string => text.replace(/\s+|…$/g, "");

/** A value changed in another note of the field is usually a tension too, so it is left to that and marked only once. */
function isLeftToTensions(reading: Reading, members: Map<string, Chunk>, finding: Finding): boolean {
  if (finding.kind !== "value" && finding.kind !== "copy") return false;
  const says = (id = "", quote = ""): boolean => squeezed(members.get(id)?.body.text ?? "").includes(squeezed(quote));
  if (finding.evidence.some(({ chunk = "", quote }) => members.has(chunk) && !says(chunk, quote))) return true;
  return reading.placed("tension").some(({ chunk_id, scope_id, quotes = [] }) => {
    const ends = [chunk_id, scope_id];
    const quote = quotes[ends.indexOf(finding.chunk ?? "")];
    const isOnLine = quote !== undefined && (finding.text.includes(quote) || quote.includes(finding.text.trim()));
    return isOnLine && quotes.every((each, end) => says(ends[end], each));
  });
}

/** Marks the lines of the field's notes that fail against the code or the history. */
export function markingDrift(client: Pick<Client, "drift">): Pass {
  // Under `watch` the engine checks only what is committed: a marker quotes its evidence and can be published, so it
  // must quote nothing uncommitted.
  return async (reading) => {
    const findings = await client.drift();
    if (findings.length === 0) return;
    const members = new Map(reading.chunks().map((chunk) => [chunk.id, chunk]));
    const marked = new Set(
      reading.placed(DRIFT).map(({ chunk_id }): unknown => Object(members.get(chunk_id)?.body.finding).id),
    );
    for (const found of findings) {
      const { chunk: note, ...finding } = found;
      if (note === undefined || !(members.has(note) || note === reading.field)) continue;
      if (marked.has(finding.id) || isLeftToTensions(reading, members, found)) continue;
      marked.add(finding.id);
      const marker: DeclaredChunk = {
        key: `${DRIFT}\n${finding.id}`,
        body: { finding },
        placements: [{ scope_id: note, type: "relates", kind: DRIFT, why: finding.why, quotes: [finding.text] }],
      };
      // As a member of its note, a marker is hidden and removed with it.
      await proposeAbout(reading, note, marker, [note, reading.field]);
    }
  };
}
