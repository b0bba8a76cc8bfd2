import { memo } from "@fieldwork/core/memo";
import { distance } from "fastest-levenshtein";
import { type Detector, eachLine, fixOf, type Suspicion } from "../detector.ts";
import { type Anchors, anchorOf, anchorsOf, explicitAnchorsIn, looseAnchor, plainTitle } from "../documents/anchors.ts";
import { type Document, headingIn, type Line } from "../documents/document.ts";
import { type Link, linksIn } from "../documents/links.ts";
import { whyPathIsPassedOver } from "../documents/past.ts";
import type { Dated } from "../history/history.ts";
import type { LostAnchor } from "../history/step.ts";
import { sitesOf } from "../tree/sites.ts";
import { nameOf } from "../tree/tree.ts";
import { grouped, sole } from "../words.ts";
import { destinationOf, ownAddressOf, partsOfLink } from "./link-targets.ts";

/** Anchors that the git host or the browser provides, and those that a page's script reads. */
const GIVEN_ANCHOR = /^(?:top|readme|L\d.*|user-content-.*|fn(?:ref)?[-:\d].*|[/!:^].*|.*[={].*)$/i;

const anchorsIn = (text: string, onSite: boolean): string[] => {
  const title = headingIn(text)?.title;
  return [...(title ? [anchorOf(title, onSite)] : []), ...explicitAnchorsIn(text)];
};

/** Links, images and anchors that lead nowhere. */
export const staleLinks: Detector = (evidence) => {
  const { tree, history, documentAt } = evidence;
  const [siteOf, own] = [sitesOf(tree), ownAddressOf(evidence.remotes)];
  const anchors = new Map<Document, Anchors>();
  let lostByAnchor: Map<string, Dated<LostAnchor>[]> | undefined;

  function holds(path: string, anchor: string, isLoose: boolean): boolean {
    const document = documentAt(path);
    const { exact, loose } = document
      ? memo(anchors, document, () => anchorsOf(document))
      : { exact: new Set(), loose: new Set() };
    return (
      exact.has(anchor.toLowerCase()) ||
      (isLoose && (loose.has(looseAnchor(anchor)) || loose.has(looseAnchor(anchor.replace(/[-_]\d+$/, "")))))
    );
  }

  /** The last time that a file lost this anchor. */
  function lossOf(path: string, anchor: string): Dated<LostAnchor> | undefined {
    lostByAnchor ??= grouped(
      history.steps.flatMap((step, at) =>
        step.anchors.flatMap((lost) =>
          anchorsIn(lost.before, false).map((each) => [looseAnchor(each), { ...lost, at }] as const),
        ),
      ),
    );
    return lostByAnchor
      .get(looseAnchor(anchor))
      ?.findLast(({ file }) => file === path || history.presentPath(file) === path);
  }

  /** What an anchor is called today, by the headings that took its place. */
  function successorOf(path: string, anchor: string, link: Link, after = -1): string | undefined {
    const lost = lossOf(path, anchor);
    if (!lost?.after || lost.at <= after) return undefined;
    const onSite = siteOf(path) !== undefined && link.form !== "url";
    const title = headingIn(lost.after)?.title;
    const place = anchorsIn(lost.before, onSite).findIndex((each) => looseAnchor(each) === looseAnchor(anchor));
    const next =
      link.form === "wiki" && title
        ? plainTitle(title)
        : (anchorsIn(lost.after, onSite)[place] ?? anchorsIn(lost.after, onSite)[0]);
    return next === undefined || holds(path, next, true) ? next : successorOf(path, next, link, lost.at);
  }

  /** The one heading that is spelt nearly so. */
  function nearestTo(path: string, anchor: string): string | undefined {
    const wanted = looseAnchor(anchor);
    const near = (documentAt(path)?.sections ?? []).map(({ title }) => anchorOf(title, siteOf(path) !== undefined));
    const digits = (text: string): string => text.replace(/\D/g, "");
    return (
      sole(near.filter((each) => looseAnchor(each) === wanted)) ??
      sole(
        near.filter(
          (each) => wanted.length > 7 && digits(each) === digits(anchor) && distance(looseAnchor(each), wanted) <= 1,
        ),
      )
    );
  }

  /** The one document that got a heading in the step in which another lost it. */
  function newHomeOf(path: string, anchor: string): string | undefined {
    const lost = lossOf(path, anchor);
    const title = lost && (headingIn(lost.before)?.title ?? lost.before.trim());
    if (!title) return undefined;
    const others = [...tree.texts].filter(
      ([file, text]) =>
        file !== path && text.includes(title) && !whyPathIsPassedOver(file) && holds(file, anchor, true),
    );
    return sole(
      others
        .map(([file]) => file)
        .filter(
          (file) =>
            history.steps[lost.at]?.grew.includes(file) ||
            history.formerPaths(file).some(({ from }) => history.steps[lost.at]?.grew.includes(from)),
        ),
    );
  }

  function check(document: Document, line: Line, link: Link): Suspicion[] {
    const site = siteOf(document.path);
    const destination = destinationOf(evidence, document, link, site, own);
    if (destination.state === "unknown") return [];
    const { path, respell } = destination;
    const { typed, anchor } = partsOfLink(link);
    const isLoose =
      link.form === "wiki" || (link.form !== "url" && siteOf(path) !== undefined) || path.endsWith(".mdx");
    const base = { kind: "link", document, line, start: link.start, end: link.end } as const;
    const withAnchor = (to: string | undefined, next = link.target.slice(typed.length)): string | undefined => {
      const spelt = to && respell(to);
      return spelt === undefined ? undefined : spelt + next;
    };

    if (destination.state === "lost") {
      const { fate, movedWithDocument } = destination;
      const hasAnchor =
        !anchor || !destination.now || !documentAt(destination.now) || holds(destination.now, anchor, true);
      const renamed = destination.now && !hasAnchor ? successorOf(destination.now, anchor, link) : undefined;
      const now =
        hasAnchor && destination.now
          ? destination.now
          : renamed
            ? destination.now
            : (anchor && newHomeOf(destination.now ?? path, anchor)) ||
              (anchor && newHomeOf(path, anchor)) ||
              destination.now;
      const why = fate
        ? `${path} ${fate.now ? `has moved to ${fate.now}` : now ? `is gone, and that section is in ${now}` : "was deleted"}.`
        : movedWithDocument === undefined
          ? `There is no ${path}.${now ? ` The file of that name is ${now}.` : ""}`
          : `This document has moved, and its link no longer reaches ${now}.`;
      return [
        {
          ...base,
          why,
          at: fate?.at ?? movedWithDocument,
          evidence: [{ file: now ?? path }],
          fix: fixOf(link, withAnchor(now, renamed && `#${renamed}`), `the link to ${nameOf(now ?? path)}`),
        },
      ];
    }

    const target = documentAt(path);
    if (
      !anchor ||
      !target ||
      GIVEN_ANCHOR.test(anchor) ||
      holds(path, anchor, isLoose) ||
      (link.form === "wiki" && anchor.includes("#"))
    )
      return [];
    const lost = lossOf(path, anchor);
    const isOpen =
      memo(anchors, target, () => anchorsOf(target)).isOpen || /template|_?(?:include|partial|snippet)s?\//i.test(path);
    if (isOpen && !lost?.after) return [];
    const home = newHomeOf(path, anchor);
    const renamed = home ? undefined : (successorOf(path, anchor, link) ?? nearestTo(path, anchor));
    const where = path === document.path ? "This document" : path;
    const heading = renamed
      ? target.sections.find(({ title }) => looseAnchor(anchorOf(title, false)) === looseAnchor(renamed))
      : undefined;
    return [
      {
        ...base,
        why: home
          ? `The section #${anchor} has moved to ${home}.`
          : `${where} ${lost ? "no longer has the" : "has no"} heading #${anchor}.${renamed ? ` It is #${renamed}.` : ""}`,
        at: lost?.at,
        evidence: [
          heading
            ? { file: path, line: heading.line, quote: target.lines[heading.line - 1]?.text }
            : { file: home ?? path, quote: lost?.before },
        ],
        fix: fixOf(
          link,
          home ? withAnchor(home) : renamed && `${typed}#${renamed}`,
          `the link to #${renamed ?? anchor}`,
        ),
      },
    ];
  }

  return eachLine(evidence, (document, line) => linksIn(line).flatMap((link) => check(document, line, link)));
};
