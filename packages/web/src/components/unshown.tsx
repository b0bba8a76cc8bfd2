import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { dismiss, onFailures, unshownFailures } from "../failures.ts";
import { Message } from "./notices.tsx";

/** The failures that no other part of the page shows, each message once. */
export function Unshown(): JSX.Element | null {
  const [failures, setFailures] = useState(unshownFailures);
  useLayoutEffect(() => {
    setFailures(unshownFailures());
    return onFailures(() => setFailures(unshownFailures()));
  }, []);
  if (failures.length === 0) return null;
  return (
    <section class="unshown" aria-label="Failures">
      {[...new Set(failures.map(({ message, hint }) => `${message} ${hint}`))].map((text) => (
        <p key={text} class="failure" role="alert">
          <Message text={text} />
        </p>
      ))}
      <button type="button" class="small" onClick={() => failures.forEach(dismiss)}>
        Dismiss
      </button>
    </section>
  );
}
