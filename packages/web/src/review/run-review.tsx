import { LEFT_OUT } from "@fieldwork/core";
import type { Card, ReviewSheet } from "@fieldwork/operations/canvas/review-sheet";
import type { Accepted } from "@fieldwork/review/accept";
import type { JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { Empty, Failure } from "../components/notices.tsx";
import { counted } from "../format.ts";
import { useKeys } from "../hooks.ts";
import { linkTo, navigate, replaceQuery } from "../route.ts";
import { AcceptDialog } from "./accept-dialog.tsx";
import { CardVerdict, isChoice } from "./card-verdict.tsx";
import { Finding } from "./finding.tsx";
import { usePlanning } from "./plan.ts";
import { RejectDialog } from "./reject-dialog.tsx";
import { Cautions, stateOf, Title } from "./summary.tsx";

interface Props {
  sheet: ReviewSheet;
  query: URLSearchParams;
  /** The run is at work, and has written more since this was read. */
  hasGrown: boolean;
  showAgain(): void;
}

const PAGE = 100;

export function RunReview({ sheet, query, hasGrown, showAgain }: Props): JSX.Element {
  const cards = sheet.sections.flatMap((section) => section.cards);
  const planning = usePlanning(sheet, query);
  const { plan, dropped, setDropped } = planning;
  const position = Math.max(
    0,
    cards.findIndex(({ number }) => String(number) === query.get("finding")),
  );
  const current = cards[position];
  const [asking, setAsking] = useState<"accept" | "reject">();
  const [accepted, setAccepted] = useState<Accepted>();
  const [limit, setLimit] = useState(PAGE);
  const [isReopened, setReopened] = useState(false);
  const { status, watch, here } = plan.run;
  const isAtWork = status === "running" && !watch;
  const isBehind = planning.isBehind || hasGrown;
  const isTurnedDown = status === "rejected" || status === "reverted";
  const isOpen = isTurnedDown ? isReopened : !isAtWork && cards.length > 0 && (!here || plan.outlook !== undefined);
  const offered = cards.filter(({ number, commit }) => commit && plan.fates[number]?.state !== "accepted");
  const taken = new Set(plan.outlook?.taken);
  // The dialog is also where a side is changed, even if the present one leaves nothing to take.
  const canAccept = isOpen && taken.size + dropped.length + Object.keys(planning.choices.settle).length > 0;
  const canReject = isOpen && !here && !isTurnedDown;
  const askToAccept = (): void => {
    planning.refresh();
    setAsking("accept");
  };
  const onJudged = (result?: Accepted): void => {
    setAccepted(result);
    setReopened(false);
    setDropped([]);
    planning.setSides({});
    planning.refresh();
    showAgain();
  };

  const numberAt = (at: number): string => String(cards[Math.max(0, Math.min(cards.length - 1, at))]?.number);
  const judge = (card: Card | undefined, isKept: boolean, next: number): void => {
    if (!card || !isOpen) return;
    const others = dropped.filter((each) => each !== card);
    setDropped(isKept || !isChoice(planning, card) ? others : [...others, card]);
    replaceQuery({ finding: numberAt(next) });
  };
  useKeys({
    j: () => replaceQuery({ finding: numberAt(position + 1) }),
    k: () => replaceQuery({ finding: numberAt(position - 1) }),
    y: () => judge(current, true, position + 1),
    n: () => judge(current, false, position + 1),
    s: () => current?.settledAs && navigate(linkTo("findings", { finding: current.settledAs })),
    a: () => canAccept && askToAccept(),
    r: () => canReject && setAsking("reject"),
  });
  useLayoutEffect(() => {
    const element = query.has("finding") ? document.getElementById(`finding-${current?.number}`) : null;
    if (!element?.contains(document.activeElement)) element?.focus({ preventScroll: true });
    element?.scrollIntoView({ block: "nearest" });
  }, [current?.number]);

  const shown = new Set(cards.slice(0, Math.max(limit, position + PAGE / 2)));
  const lookOf = (card: Card): string => {
    const fate = plan.fates[card.number];
    if (!isOpen || fate?.state === "accepted") return stateOf(fate);
    return dropped.includes(card) || !isChoice(planning, card) ? "dropped" : "";
  };
  return (
    <>
      <header class="heading">
        <Title sheet={{ ...sheet, run: plan.run }} />
        {isOpen && (
          <span class="hints faint">
            <kbd>j</kbd> <kbd>k</kbd> move <kbd>y</kbd> keep <kbd>n</kbd> drop <kbd>a</kbd> accept
          </span>
        )}
        {canReject && (
          <button type="button" onClick={() => setAsking("reject")}>
            Reject
          </button>
        )}
        {isOpen && (
          <button
            type="button"
            class="primary"
            disabled={!canAccept}
            aria-busy={!planning.isCurrent}
            onClick={askToAccept}
          >
            {taken.size === 0 && dropped.length > 0
              ? `Dismiss ${dropped.length}`
              : `Accept ${taken.size} of ${offered.length}`}
          </button>
        )}
        {isTurnedDown && (isReopened || taken.size + dropped.length > 0) && (
          <button type="button" onClick={() => setReopened(!isReopened)}>
            {isReopened ? `Leave it ${status}` : "Reconsider"}
          </button>
        )}
      </header>
      <div class="scroll">
        <div class="sheet">
          {accepted && !isTurnedDown && <Outcome accepted={accepted} />}
          {(isBehind || isAtWork) && (
            <p class="caution" role="status">
              {isBehind
                ? "This run has changed since it was shown."
                : "This run is still at work, and can be accepted when it ends."}{" "}
              <button type="button" class="small" onClick={showAgain}>
                Show it again
              </button>
            </p>
          )}
          {planning.error && (
            <>
              <Failure error={planning.error} />
              <button type="button" class="small" onClick={showAgain}>
                Show it again
              </button>
            </>
          )}
          <Cautions sheet={plan} />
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
                      state={`${card === current ? "current" : ""} ${lookOf(card)}`}
                      linkOf={(chunk, quote) => linkTo("field", { run: sheet.run.id, chunk, quote })}
                    >
                      <CardVerdict
                        {...{ card, planning, isOpen }}
                        onJudge={(isKept) => judge(card, isKept, cards.indexOf(card))}
                      />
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
        <AcceptDialog {...{ sheet, planning }} onClose={() => setAsking(undefined)} onAccepted={onJudged} />
      )}
      {asking === "reject" && <RejectDialog sheet={sheet} onClose={() => setAsking(undefined)} onRejected={onJudged} />}
    </>
  );
}

const reveal = (element: Element | null): void => void element?.scrollIntoView({ block: "nearest" });

function Outcome({ accepted: { commit, summary, dropped, in_part = [], notes } }: { accepted: Accepted }): JSX.Element {
  const lines = [
    commit ? `Accepted ${summary}, as commit ${commit.slice(0, 7)}.` : `Nothing was merged: ${summary}.`,
    ...(notes.length > 0
      ? [`Your changes to ${counted(notes.length, "file")}, which the run had read, were committed too.`]
      : []),
    ...in_part.map(({ number, reason }) => `Finding ${number} was taken in part: ${reason}.`),
    ...dropped.flatMap(({ number, reason }) =>
      reason === LEFT_OUT ? [] : `Finding ${number} was left out: ${reason}.`,
    ),
  ];
  return (
    <p class="caution good" role="status" ref={reveal}>
      {lines.join("\n")}
    </p>
  );
}
