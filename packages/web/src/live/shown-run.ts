import { useLayoutEffect, useRef } from "preact/hooks";
import { replaceQuery } from "../route.ts";

/**
 * The run to show. A person who named none follows whichever started last. The address names it all the same, so that a
 * link keeps its run when a newer one appears.
 */
export function useShownRun(named: string | null, latest: string | undefined): string | undefined {
  const followed = useRef<string | undefined>(undefined);
  const isFollowing = named === null || named === followed.current;
  useLayoutEffect(() => {
    followed.current = isFollowing ? latest : undefined;
    if (isFollowing && latest !== undefined && named !== latest) replaceQuery({ run: latest });
  }, [named, latest]);
  return isFollowing ? latest : named;
}
