import type { ComponentChildren, JSX } from "preact";
import { Message } from "../components/notices.tsx";

interface Props {
  title: string;
  count: number;
  /** Shown when the count is 0. */
  empty: string;
  children: ComponentChildren;
}

export function Panel({ title, count, empty, children }: Props): JSX.Element {
  return (
    <section class="panel" aria-label={title}>
      <h2>
        {title} {count > 0 && <small>{count}</small>}
      </h2>
      {count > 0 ? (
        children
      ) : (
        <p class="faint">
          <Message text={empty} />
        </p>
      )}
    </section>
  );
}
