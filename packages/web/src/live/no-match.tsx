import type { Unmatched } from "@fieldwork/canvas/instruct";
import type { JSX } from "preact";

/** Why an instruction was not carried out, and the ways on. */
export function NoMatch({
  unmatched,
  onFollow,
}: {
  unmatched: Unmatched;
  onFollow(pattern: string): void;
}): JSX.Element {
  const { question, candidates, near, forbidden, others } = unmatched;
  return (
    <div class="caution no-match" role="status">
      <p>
        <strong>Nothing was run.</strong> No pattern (a written way to do a task){" "}
        {near.length > 0 ? "is a sure fit" : "fits"}.
      </p>
      {forbidden && (
        <p>
          The nearest is {forbidden.pattern}, which {forbidden.policy} forbids.
        </p>
      )}
      {others.map(({ agent, pattern }) => (
        <p key={agent}>
          The agent {agent} has one, {pattern}. Hand it over with <code>fieldwork do --as {agent}</code>.
        </p>
      ))}
      {candidates
        .filter(({ name }) => near.includes(name))
        .map(({ name, description }) => (
          <p key={name}>
            <button type="button" class="small" onClick={() => onFollow(name)}>
              Follow {name}
            </button>{" "}
            <span class="faint">{description}</span>
          </p>
        ))}
      {candidates.length === 0 && !forbidden ? (
        <p>
          There is none to choose from. <code>fieldwork pattern import --starter</code> brings some.
        </p>
      ) : (
        <p>{question}</p>
      )}
    </div>
  );
}
