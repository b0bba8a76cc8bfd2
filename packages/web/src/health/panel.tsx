import type { ComponentChildren, JSX } from "preact";
import { Message } from "../components/notices.tsx";

interface Props {
  title: string;
  /** What it is, for somebody who has not met the word. */
  about: string;
  count: number;
  /** Shown when the count is 0. */
  empty?: string;
  children: ComponentChildren;
}

export function Panel({ title, about, count, empty, children }: Props): JSX.Element {
  return (
    <section class="panel" aria-label={title}>
      <h2>
        {title} {count > 0 && <small>{count}</small>}
      </h2>
      <p class="faint about">{about}</p>
      {count === 0 && empty && (
        <p class="entry">
          <Message text={empty} />
        </p>
      )}
      {children}
    </section>
  );
}
