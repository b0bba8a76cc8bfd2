import { memo } from "@fieldwork/core";
import { type DriftDetector, eachLine, fixOf, type Suspicion } from "../detector.ts";
import { holdsAnchor, looseAnchor, mayGainAnchor } from "../documents/anchors.ts";
import type { Document, Line } from "../documents/document.ts";
import { type DocumentLink, LINK_HINT, linksIn } from "../documents/links.ts";
import { sentenceAround } from "../documents/tense.ts";
import { goneInWords } from "../history/history.ts";
import { foldersAround, nameOf } from "../tree/tree.ts";
import { grouped } from "../words.ts";
import { LinkRepairs, type LinkTarget, type Spelling } from "./link-repairs.ts";
import { type Destination, LinkResolver, partsOfLink } from "./link-resolver.ts";

/** Anchors that the git host or the browser provides, and those that a page's script reads. */
const GIVEN_ANCHOR =
  /^(?:_?top|readme|repo-content.*|.*-ov-file|start-of-content|todo|L\d.*|user-content-.*|fn(?:ref)?[-:\d].*|[/!:^].*|.*[={#].*)$/i;
const EXAMPLE = /\bexample:|\be\.g\b|\bsyntax\b|\blike so\b/i;

/**
 * When this many links of one sort, and this share of them, never worked, the site resolves links by rules that we do
 * not know.
 */
const [MANY, MISREAD] = [8, 0.2];

/** A key for links of one sort: their document's top folder, their form and the shape of their target. */
function groupOf({ path }: Document, link: DocumentLink): string {
  const { typed, anchor } = partsOfLink(link);
  return [
    foldersAround(path).at(-2),
    link.form,
    anchor !== "",
    /^\/|$/.exec(typed)?.[0],
    /\.\w+$/.exec(typed)?.[0],
  ].join(" ");
}

const labelsIn = ({ text }: Document): Map<string, string[]> =>
  grouped((text.toLowerCase().match(/\[[^[\]]+\]/g) ?? []).map((label) => [label.replace(/\s+/g, " "), label]));

interface Breakage {
  why: string;
  at?: number;
  repair?: LinkTarget;
  quote?: string;
}

const named = ({ path, anchor }: LinkTarget, from: string): string =>
  path === from && anchor ? `#${anchor}` : path + (anchor && `#${anchor}`);

/** Links, images and anchors that lead nowhere. */
export const staleLinks: DriftDetector = (context) => {
  const { documentAt } = context;
  const resolver = new LinkResolver(context);
  const labels = new Map<Document, Map<string, string[]>>();
  const repairs = new LinkRepairs(context, resolver);

  function lostFile({ path, lost, now, movedAt }: Destination, anchor: string, spelling: Spelling): Breakage {
    const there = now === undefined ? undefined : { path: now, anchor };
    const repointed = repairs.repointed({ path, anchor }, lost?.at ?? 0);
    const repair =
      (there && repairs.exists(there) && repointed?.at !== lost?.at ? there : undefined) ??
      repointed ??
      (there && repairs.exists(there) ? there : undefined) ??
      (anchor
        ? (repairs.moved({ path, anchor }) ?? (there && (repairs.moved(there) ?? repairs.retitled(there, spelling))))
        : undefined);
    if (movedAt !== undefined)
      return { why: `This document has moved, and its link no longer reaches ${now}.`, at: movedAt, repair };
    const what = lost
      ? lost.now && lost.now === (repair?.path ?? lost.now)
        ? `${path} has moved to ${lost.now}.`
        : goneInWords({ ...lost, path })
      : `There is no ${path}.`;
    const instead =
      repair && repair.path !== lost?.now
        ? ` ${repointed === repair ? "Other links now go to" : "It is in"} ${repair.path}.`
        : "";
    return { why: what + instead, at: lost?.at ?? (context.isChange ? repairs.lastMended(path) : undefined), repair };
  }

  function lostAnchor(place: LinkTarget, from: string, link: DocumentLink, spelling: Spelling): Breakage | undefined {
    const { path, anchor } = place;
    const target = documentAt(path);
    const isLoose = link.form === "wiki" || (link.form !== "url" && resolver.isPublished(path));
    if (!anchor || !target || GIVEN_ANCHOR.test(anchor) || holdsAnchor(target, anchor, isLoose)) return undefined;
    const lost = repairs.lossOf(place);
    const site = link.form === "url" ? undefined : resolver.siteOf(path);
    // Some generators spell the headings of other scripts in Latin letters.
    const mayBeTranscribed =
      /^[\w-]+$/.test(anchor) && target.sections.some(({ title }) => /[^\P{L}\p{Script=Latin}]/u.test(title));
    if (!lost && ((site && !site.slugs) || mayBeTranscribed)) return undefined;
    if (!lost?.after && mayGainAnchor(target, anchor, context.tree)) return undefined;
    const repointed = repairs.repointed(place, lost?.at ?? 0);
    const repair =
      repairs.moved(place) ?? repairs.retitled(place, spelling) ?? repointed ?? repairs.misspelt(place, spelling);
    const lack = `${path === from ? "This document" : path} ${lost ? "no longer has the" : "has no"} heading #${anchor}.`;
    return {
      why: repair ? `${lack} It is ${named(repair, path)}.` : lack,
      at: lost?.at ?? (context.isChange ? repointed?.at : undefined),
      repair,
      quote: lost?.before,
    };
  }

  function check(document: Document, line: Line, link: DocumentLink, destination: Destination): Suspicion[] {
    const { path, respell } = destination;
    const { typed, anchor } = partsOfLink(link);
    const spelling =
      link.form === "wiki"
        ? "words"
        : (link.form !== "url" && resolver.siteOf(destination.now ?? path)?.slugs) || "github";
    const broken =
      destination.state === "lost"
        ? lostFile(destination, anchor, spelling)
        : lostAnchor({ path, anchor }, document.path, link, spelling);
    if (!broken || (broken.at === undefined && EXAMPLE.test(sentenceAround(document, line, link)))) return [];
    // A definition that no link uses misleads nobody.
    const label = /^\s*(\[[^\]]+\]):/.exec(line.text)?.[1]?.toLowerCase();
    if (label && memo(labels, document, () => labelsIn(document)).get(label)?.length === 1) return [];
    const { why, at, repair, quote } = broken;
    // A page that went to an archive is no place to send a reader.
    const file =
      repair && /archive/i.test(repair.path) && !/archive/i.test(path)
        ? undefined
        : repair && (repair.path === path ? typed : respell(repair.path));
    const rest =
      repair?.anchor === anchor ? link.target.slice(typed.length) : repair?.anchor ? `#${repair.anchor}` : "";
    const wanted = repair?.anchor && looseAnchor(repair.anchor);
    const heading = wanted ? repairs.headingsOf(repair.path).find(({ loose }) => loose === wanted) : undefined;
    const fix = fixOf(
      link,
      file === undefined ? undefined : file + rest,
      `the link to ${repair?.path === path ? `#${repair.anchor}` : nameOf(repair?.path ?? "")}`,
    );
    // A label that only repeats the file's path or name is as stale as the link.
    const shown = /\[`?([^[\]`]+)(?=`?\]\($)/d.exec(line.text.slice(0, link.start))?.indices?.[1];
    const names = new Map([
      [nameOf(path), nameOf(repair?.path ?? "")],
      [path, repair?.path],
      [`/${path}`, `/${repair?.path}`],
      [typed, file],
    ]);
    const renamed = shown && /\.\w+$/.test(typed) && names.get(line.text.slice(...shown));
    if (fix && shown && renamed) fix.replacements.push({ start: shown[0], end: shown[1], text: renamed });
    const proof = [repair ? { file: repair.path, line: heading?.line, quote: heading?.title } : { file: path, quote }];
    return [
      { kind: "link", document, line, start: link.start, end: link.end, why, at, evidence: proof, isProven: true, fix },
    ];
  }

  const checked = eachLine(context, LINK_HINT, (document, line) =>
    (context.mayAffect(document.path, line.text) ? linksIn(line) : []).flatMap((link) => {
      const destination = resolver.destinationOf(document.path, link);
      return destination && destination.state !== "unsure"
        ? [[groupOf(document, link), check(document, line, link, destination)] as const]
        : [];
    }),
  );
  return [...grouped(checked).values()].flatMap((group) => {
    const broken = group.flat();
    const neverWorked = broken.filter(({ at }) => at === undefined);
    const isMisread =
      neverWorked.length >= Math.max(MANY, group.length * MISREAD) &&
      new Set(neverWorked.map(({ document }) => document)).size >= 3;
    return isMisread ? broken.filter(({ at }) => at !== undefined) : broken;
  });
};
