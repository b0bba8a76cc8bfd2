import { type Client, FieldworkError } from "@fieldwork/client";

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
    try {
      await client.edit({ file, line, from: text, to: fix.text, subject: fix.subject, why: reasons.join(" ") });
    } catch (error) {
      // A line that has changed or is out of bounds leaves the others as worth mending as they were.
      if (!(error instanceof FieldworkError && /_VIOLATION$|^VALIDATION_ERROR$/.test(error.code))) throw error;
      console.error(error.message);
    }
  }
}
