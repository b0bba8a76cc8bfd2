import type { Card, ReviewSheet } from "@fieldwork/operations/canvas/review-sheet";
import type { Accepted } from "@fieldwork/review/accept";
import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Empty } from "../components/notices.tsx";
import { counted } from "../format.ts";
import { useKeys } from "../hooks.ts";
import { linkTo, replaceQuery } from "../route.ts";
import { lostWith, useDrops } from "./drops.ts";
import { Finding } from "./finding.tsx";
import { Cautions, Title } from "./summary.tsx";
import { AcceptDialog, RejectDialog } from "./verdict-dialogs.tsx";

interface Props {
  sheet: ReviewSheet;
  query: URLSearchParams;
  /** The run has moved on since this was read. */
  isBehind: boolean;
  showAgain(): void;
}

const PAGE = 100;

export function RunReview({ sheet, query, isBehind, showAgain }: Props): JSX.Element {
  const cards = sheet.sections.flatMap((section) => section.cards);
  const undecided = cards.filter(({ settlement }) => !settlement);
  const [dropped, setDropped] = useDrops(sheet.id, undecided, query);
  const lost = lostWith(undecided, dropped);
  const position = Math.max(
    0,
    cards.findIndex(({ number }) => String(number) === query.get("finding")),
  );
  const current = cards[position];
  const [asking, setAsking] = useState<"accept" | "reject">();
  const [accepted, setAccepted] = useState<Accepted>();
  const [limit, setLimit] = useState(PAGE);
  const { status, watch, here } = sheet.run;
  // A run that is in this branch is `partial` if its agent wrote on while it was being accepted.
  const isOpen = undecided.length > 0 && (!here || status === "partial") && (status !== "running" || watch === true);
  const kept = undecided.filter((card) => !dropped.includes(card) && !lost.has(card.number));

  const numberAt = (at: number): string => String(cards[Math.max(0, Math.min(cards.length - 1, at))]?.number);
  const judge = (card: Card | undefined, isKept: boolean, next: number): void => {
    if (!card || !isOpen) return;
    const others = dropped.filter((each) => each !== card);
    setDropped(isKept || card.settlement ? others : [...others, card]);
    replaceQuery({ finding: numberAt(next) });
  };
  useKeys({
    j: () => replaceQuery({ finding: numberAt(position + 1) }),
    k: () => replaceQuery({ finding: numberAt(position - 1) }),
    y: () => judge(current, true, position + 1),
    n: () => judge(current, false, position + 1),
    a: () => isOpen && kept.length > 0 && setAsking("accept"),
    r: () => isOpen && !here && setAsking("reject"),
  });
  useLayoutEffect(() => {
    const element = query.has("finding") ? document.getElementById(`finding-${current?.number}`) : null;
    if (!element?.contains(document.activeElement)) element?.focus({ preventScroll: true });
    element?.scrollIntoView({ block: "nearest" });
  }, [current?.number]);

  const shown = new Set(cards.slice(0, Math.max(limit, position + PAGE / 2)));
  const controls = (card: Card): JSX.Element =>
    lost.has(card.number) ? (
      <span class="verdict faint">dropped with {lost.get(card.number)}</span>
    ) : (
      <span class="verdict">
        {[true, false].map((isKept) => (
          <button
            key={isKept}
            type="button"
            class={isKept ? "small keep" : "small drop"}
            aria-pressed={dropped.includes(card) !== isKept}
            onClick={() => judge(card, isKept, cards.indexOf(card))}
          >
            {isKept ? "Keep" : "Drop"}
          </button>
        ))}
      </span>
    );
  return (
    <>
      <header class="heading">
        <Title sheet={sheet} />
        {isOpen && (
          <>
            <span class="hints faint">
              <kbd>j</kbd> <kbd>k</kbd> move <kbd>y</kbd> keep <kbd>n</kbd> drop <kbd>a</kbd> accept
            </span>
            {!here && (
              <button type="button" onClick={() => setAsking("reject")}>
                Reject
              </button>
            )}
            <button type="button" class="primary" disabled={kept.length === 0} onClick={() => setAsking("accept")}>
              Accept {kept.length} of {undecided.length}
            </button>
          </>
        )}
      </header>
      <div class="scroll">
        <div class="sheet">
          {accepted ? (
            <Outcome accepted={accepted} />
          ) : (
            (isBehind || (status === "running" && !watch)) && (
              <p class="caution" role="status">
                {isBehind
                  ? "This run has changed since it was shown."
                  : "This run is still at work, and can be accepted when it ends."}{" "}
                <button type="button" class="small" onClick={showAgain}>
                  Show it again
                </button>
              </p>
            )
          )}
          <Cautions sheet={sheet} />
          {cards.length === 0 && (
            <Empty title="No findings">This run proposed nothing, so there is nothing to accept.</Empty>
          )}
          {sheet.sections
            .filter((section) => section.cards.some((card) => shown.has(card)))
            .map(({ title, cards: own }) => (
              <section key={title}>
                <h2>
                  {title} <small>{own.length}</small>
                </h2>
                {own
                  .filter((card) => shown.has(card))
                  .map((card) => (
                    <Finding
                      key={card.commit ?? card.number}
                      card={card}
                      state={`${card === current ? "current" : ""} ${dropped.includes(card) || lost.has(card.number) ? "dropped" : ""}`}
                      linkOf={(chunk) => linkTo("field", { run: sheet.run.id, chunk })}
                    >
                      {isOpen && controls(card)}
                    </Finding>
                  ))}
              </section>
            ))}
          {shown.size < cards.length && (
            <button type="button" onClick={() => setLimit(shown.size + 5 * PAGE)}>
              Show more ({cards.length - shown.size} left)
            </button>
          )}
        </div>
      </div>
      {asking === "accept" && (
        <AcceptDialog
          {...{ sheet, kept, dropped, showAgain }}
          onClose={() => setAsking(undefined)}
          onAccepted={setAccepted}
        />
      )}
      {asking === "reject" && (
        <RejectDialog sheet={sheet} onClose={() => setAsking(undefined)} onRejected={showAgain} />
      )}
    </>
  );
}

const reveal = (element: Element | null): void => void element?.scrollIntoView({ block: "nearest" });

function Outcome({ accepted: { commit, summary, dropped, notes } }: { accepted: Accepted }): JSX.Element {
  const lines = [
    commit ? `Accepted ${summary}, as commit ${commit.slice(0, 7)}.` : `Nothing was merged: ${summary}.`,
    ...(notes.length > 0
      ? [`Your changes to ${counted(notes.length, "file")}, which the run had read, were committed too.`]
      : []),
    ...dropped.map(({ number, reason }) => `Finding ${number} was left out: ${reason}.`),
  ];
  return (
    <p class="caution good" role="status" ref={reveal}>
      {lines.join("\n")}
    </p>
  );
}
