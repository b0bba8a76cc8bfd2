import { memo } from "@fieldwork/core";
import { distance } from "fastest-levenshtein";
import type { DriftContext } from "../detector.ts";
import { anchorOf, explicitAnchorsIn, holdsAnchor, looseAnchor, plainTitle } from "../documents/anchors.ts";
import { headingIn } from "../documents/document.ts";
import { LINK_HINT, linksIn } from "../documents/links.ts";
import { whyPathIsPassedOver } from "../documents/passed-over.ts";
import type { Dated } from "../history/history.ts";
import type { ChangedLine, LostAnchor } from "../history/step.ts";
import type { Slugs } from "../tree/sites.ts";
import { folderOf, nameOf } from "../tree/tree.ts";
import { grouped, sole } from "../words.ts";
import { type LinkResolver, partsOfLink } from "./link-resolver.ts";

/** A file, and perhaps a place in it. */
export interface LinkTarget {
  path: string;
  anchor: string;
}

interface Heading {
  title: string;
  line: number;
  plain: string;
  loose: string;
}

/** A wikilink names a heading by its words. */
export type Spelling = Slugs | "words";

const spelt = (title: string, spelling: Spelling): string =>
  spelling === "words" ? plainTitle(title) : anchorOf(title, spelling);

const LANGUAGE = /(?<=^|\/)(?:[a-z]{2}|[a-z]{2,3}[-_][a-zA-Z]{2,4})\//g;
const stemOf = (path: string): string => nameOf(path).replace(/\.\w+$/, "");

function anchorsIn(text: string, spelling: Spelling): string[] {
  const title = headingIn(text)?.title;
  return [...(title ? [spelt(title, spelling)] : []), ...explicitAnchorsIn(text)];
}

/** Works out where a broken link should lead, from what the repository did. */
export class LinkRepairs {
  readonly #headings = new Map<string, Heading[]>();
  readonly #repointed = new Map<string, Dated<{ anchor: string; to: LinkTarget }>[]>();
  readonly #spelt = new Map<string, string[]>();
  #linkEdits: Dated<ChangedLine>[] | undefined;
  #lost: Map<string | undefined, Dated<LostAnchor>[]> | undefined;

  constructor(
    private readonly context: DriftContext,
    private readonly resolver: LinkResolver,
  ) {}

  exists({ path, anchor }: LinkTarget, spelling?: Spelling): boolean {
    const document = this.context.documentAt(path);
    return (
      this.context.tree.has(path) &&
      (!anchor || !document || holdsAnchor(document, anchor, spelling === "words" || this.resolver.isPublished(path)))
    );
  }

  /** The last time that a file lost an anchor. */
  lossOf({ path, anchor }: LinkTarget): Dated<LostAnchor> | undefined {
    const { history } = this.context;
    this.#lost ??= grouped(
      history
        .dated(({ anchors }) => anchors)
        .flatMap((lost) =>
          [...new Set([lost.file, history.presentPath(lost.file)])].map((file) => [file, lost] as const),
        ),
    );
    const wanted = looseAnchor(anchor);
    return this.#lost
      .get(path)
      ?.findLast(({ before }) =>
        memo(this.#spelt, before, () => anchorsIn(before, "github").map(looseAnchor)).includes(wanted),
      );
  }

  /** The links to a file that were pointed elsewhere, the oldest first. */
  #repointings(path: string): Dated<{ anchor: string; to: LinkTarget }>[] {
    const { history, tree } = this.context;
    this.#linkEdits ??= history.dated(({ edits }) =>
      edits.filter(({ file, before }) => tree.texts.has(file) && LINK_HINT.test(before)),
    );
    const stem = stemOf(/^(?:readme|_?index)\./i.test(nameOf(path)) ? folderOf(path) || path : path);
    return memo(this.#repointed, path, () =>
      (this.#linkEdits ?? []).flatMap(({ file, before, after, at }) => {
        if (file !== path && !before.includes(stem)) return [];
        const placesIn = (text: string): LinkTarget[] =>
          linksIn({ number: 0, kind: "text", text }).map((link) => ({
            path: this.resolver.destinationOf(file, link)?.path ?? "",
            anchor: partsOfLink(link).anchor,
          }));
        const [olds, news] = [placesIn(before), placesIn(after)];
        return olds.flatMap(({ path: from, anchor }, which) => {
          const to = olds.length === news.length ? news[which] : undefined;
          return from === path && to?.path && (to.path !== path || to.anchor !== anchor) && this.exists(to)
            ? { anchor, to, at }
            : [];
        });
      }),
    );
  }

  /** Where other links to this place were pointed, by the last step that changed one from `since` on. */
  repointed({ path, anchor }: LinkTarget, since: number): Dated<LinkTarget> | undefined {
    const made = this.#repointings(path).filter((each) => each.anchor === anchor && each.at >= since);
    const last = made.at(-1);
    return last && sole(made.filter(({ at }) => at === last.at).map(({ to }) => `${to.path}#${to.anchor}`))
      ? { ...last.to, at: last.at }
      : undefined;
  }

  /** The last step that mended any other link to a file. */
  lastMended(path: string): number | undefined {
    return this.#repointings(path).at(-1)?.at;
  }

  /** The one document that got a heading in the step in which another lost it. */
  moved(place: LinkTarget): LinkTarget | undefined {
    const { history } = this.context;
    const homes = (history.steps[this.lossOf(place)?.at ?? -1]?.grew ?? []).flatMap(
      (file) => history.presentPath(file) ?? [],
    );
    const isTranslation = (file: string): boolean => file.replace(LANGUAGE, "") === place.path.replace(LANGUAGE, "");
    const path = sole(
      homes.filter(
        (file) => !isTranslation(file) && !whyPathIsPassedOver(file) && this.exists({ ...place, path: file }),
      ),
    );
    return path === undefined ? undefined : { ...place, path };
  }

  /** A heading's present name, found by following each retitling. */
  retitled(place: LinkTarget, spelling: Spelling, after = -1): LinkTarget | undefined {
    const lost = this.lossOf(place);
    if (!lost?.after || lost.at <= after) return undefined;
    const which = anchorsIn(lost.before, spelling).findIndex((each) => looseAnchor(each) === looseAnchor(place.anchor));
    const successors = anchorsIn(lost.after, spelling);
    const next = { ...place, anchor: successors[which] ?? successors[0] ?? "" };
    return this.exists(next, spelling) ? next : this.retitled(next, spelling, lost.at);
  }

  /** The one heading that is spelt nearly so, or that is a dotted name with this ending. */
  misspelt({ path, anchor }: LinkTarget, spelling: Spelling): LinkTarget | undefined {
    const wanted = looseAnchor(anchor);
    const headings = this.headingsOf(path);
    const digits = (text: string): string => text.replace(/\D/g, "");
    const ending = `.${anchor.toLowerCase().replaceAll("-", ".")}`;
    const heading =
      sole(headings.filter(({ loose }) => loose === wanted)) ??
      sole(
        headings.filter(
          ({ loose }) => wanted.length > 7 && distance(loose, wanted) <= 1 && digits(loose) === digits(wanted),
        ),
      ) ??
      sole(headings.filter(({ plain }) => plain.endsWith(ending) && /^[\w.]+$/.test(plain)));
    return heading && { path, anchor: spelt(heading.title, spelling) };
  }

  headingsOf(path: string): Heading[] {
    return memo(this.#headings, path, () =>
      (this.context.documentAt(path)?.sections ?? []).map(({ title, line }) => {
        const plain = plainTitle(title).trim().toLowerCase();
        return { title, line, plain, loose: looseAnchor(plain) };
      }),
    );
  }
}
