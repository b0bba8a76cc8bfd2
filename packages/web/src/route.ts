import type { ListedRun } from "@fieldwork/canvas/run-list";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

export const VIEWS = ["findings", "review", "field", "live", "health"] as const;
export type ViewName = (typeof VIEWS)[number];

/** Everything that a view shows is named in the address, so a link shows the same to whoever opens it. */
export interface Route {
  view: ViewName;
  query: URLSearchParams;
}

type Values = Record<string, string | string[] | undefined>;

export function queryOf(values: object): URLSearchParams {
  const entries = Object.entries(values).flatMap(([key, value]) =>
    [value ?? []].flat().flatMap((each) => (each === "" ? [] : [[key, String(each)]])),
  );
  return new URLSearchParams(entries);
}

function current(): Route {
  const [, name, query] = /^#\/(\w*)\??(.*)$/.exec(location.hash) ?? [];
  return { view: VIEWS.find((view) => view === name) ?? "findings", query: new URLSearchParams(query) };
}

export function linkTo(view: ViewName, values: Values = {}): string {
  const query = String(queryOf(values)).replaceAll("%2F", "/");
  return `#/${view}${query && `?${query}`}`;
}

/** The present address with some values changed. */
export function linkWith(values: Values): string {
  const { view, query } = current();
  return linkTo(view, { ...Object.fromEntries([...query.keys()].map((key) => [key, query.getAll(key)])), ...values });
}

export function navigate(link: string): void {
  location.hash = link;
  // The browser's own event comes a moment later, in which a view would still act on the old address.
  dispatchEvent(new Event("hashchange"));
}

/** Changes the address without a history entry, for values that change with every key or drag. */
export function replaceQuery(values: Values): void {
  history.replaceState(null, "", linkWith(values));
  dispatchEvent(new Event("hashchange"));
}

/**
 * The run to show. A person who named none follows the latest. The address names it all the same, so that a link keeps
 * its run when a newer one appears.
 */
export function useShownRun(named: string | null, latest: string | undefined): string | undefined {
  const followed = useRef<string | undefined>(undefined);
  const isFollowing = named === null || named === followed.current;
  useLayoutEffect(() => {
    followed.current = isFollowing ? latest : undefined;
    if (isFollowing && named !== (latest ?? null)) replaceQuery({ run: latest });
  }, [named, latest]);
  return isFollowing ? latest : named;
}

export function useRoute(): Route {
  const [route, setRoute] = useState(current);
  useEffect(() => {
    const update = (): void => setRoute(current());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}

/** What the app passes to each view. */
export interface ViewProps {
  query: URLSearchParams;
  runs: ListedRun[];
}
