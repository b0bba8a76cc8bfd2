import { memo } from "@fieldwork/core/memo";
import { distance } from "fastest-levenshtein";
import type { Evidence } from "../detector.ts";
import { anchorOf, explicitAnchorsIn, holdsAnchor, looseAnchor, plainTitle } from "../documents/anchors.ts";
import { headingIn } from "../documents/document.ts";
import { LINK_HINT, linksIn } from "../documents/links.ts";
import { whyPathIsPassedOver } from "../documents/records.ts";
import type { Dated } from "../history/history.ts";
import type { Edit, LostAnchor } from "../history/step.ts";
import type { Slugs } from "../tree/sites.ts";
import { folderOf, nameOf } from "../tree/tree.ts";
import { grouped, sole } from "../words.ts";
import { type LinkTargets, partsOfLink } from "./link-targets.ts";

/** A file, and perhaps a place in it. */
export interface Place {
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
  readonly #evidence: Evidence;
  readonly #targets: LinkTargets;
  readonly #headings = new Map<string, Heading[]>();
  readonly #repointed = new Map<string, Dated<{ anchor: string; to: Place }>[]>();
  #linkEdits: Dated<Edit>[] | undefined;
  #lost: Map<string, Dated<LostAnchor>[]> | undefined;

  constructor(evidence: Evidence, targets: LinkTargets) {
    this.#evidence = evidence;
    this.#targets = targets;
  }

  exists({ path, anchor }: Place, spelling?: Spelling): boolean {
    const document = this.#evidence.documentAt(path);
    return (
      this.#evidence.tree.has(path) &&
      (!anchor || !document || holdsAnchor(document, anchor, spelling === "words" || this.#targets.isPublished(path)))
    );
  }

  /** The last time that a file lost an anchor. */
  lossOf({ path, anchor }: Place): Dated<LostAnchor> | undefined {
    const { history } = this.#evidence;
    this.#lost ??= grouped(
      history.steps.flatMap((step, at) =>
        step.anchors.flatMap((lost) =>
          anchorsIn(lost.before, "github").map((each) => [looseAnchor(each), { ...lost, at }] as const),
        ),
      ),
    );
    return this.#lost
      .get(looseAnchor(anchor))
      ?.findLast(({ file }) => file === path || history.presentPath(file) === path);
  }

  /** The links to a file that were pointed elsewhere, the oldest first. */
  #repointings(path: string): Dated<{ anchor: string; to: Place }>[] {
    const { history, tree } = this.#evidence;
    this.#linkEdits ??= history.steps.flatMap(({ edits }, at) =>
      edits.flatMap((edit) => (tree.texts.has(edit.file) && LINK_HINT.test(edit.before) ? { ...edit, at } : [])),
    );
    const stem = stemOf(/^(?:readme|_?index)\./i.test(nameOf(path)) ? folderOf(path) || path : path);
    return memo(this.#repointed, path, () =>
      (this.#linkEdits ?? []).flatMap(({ file, before, after, at }) => {
        if (file !== path && !before.includes(stem)) return [];
        const placesIn = (text: string): Place[] =>
          linksIn({ number: 0, kind: "text", text }).map((link) => ({
            path: this.#targets.destinationOf(file, link)?.path ?? "",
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
  repointed({ path, anchor }: Place, since: number): Dated<Place> | undefined {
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
  moved(place: Place): Place | undefined {
    const { history } = this.#evidence;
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

  /** What a heading is called today, by those that took its place. */
  retitled(place: Place, spelling: Spelling, after = -1): Place | undefined {
    const lost = this.lossOf(place);
    if (!lost?.after || lost.at <= after) return undefined;
    const which = anchorsIn(lost.before, spelling).findIndex((each) => looseAnchor(each) === looseAnchor(place.anchor));
    const successors = anchorsIn(lost.after, spelling);
    const next = { ...place, anchor: successors[which] ?? successors[0] ?? "" };
    return this.exists(next, spelling) ? next : this.retitled(next, spelling, lost.at);
  }

  /** The one heading that is spelt nearly so, or that is a dotted name with this ending. */
  misspelt({ path, anchor }: Place, spelling: Spelling): Place | undefined {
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
      (this.#evidence.documentAt(path)?.sections ?? []).map(({ title, line }) => {
        const plain = plainTitle(title).trim().toLowerCase();
        return { title, line, plain, loose: looseAnchor(plain) };
      }),
    );
  }
}
