import type { Client } from "@fieldwork/client";
import { tryEdit } from "../field/line-edits.ts";

/** Makes each sure fix as a commit of its own. Findings on one line share one. */
export async function mender(client: Client): Promise<void> {
  const findings = (await client.drift()).filter(({ fix }) => fix);
  const lines = new Map<string, typeof findings>();
  for (const finding of findings) {
    const place = `${finding.file}:${finding.line}`;
    lines.set(place, [...(lines.get(place) ?? []), finding]);
  }
  for (const shared of lines.values()) {
    const [first] = shared;
    if (!first?.fix) continue;
    const { file, line, text, fix } = first;
    const reasons = shared.map(({ why, since }) =>
      since ? `${why} It has been out of date since ${since.slice(0, 12)}.` : why,
    );
    await tryEdit(client, { file, line, from: text, to: fix.text, subject: fix.subject, why: reasons.join(" ") });
  }
}
