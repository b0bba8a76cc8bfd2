import type { OpenFindings } from "@fieldwork/findings/open";
import { useLayoutEffect, useState } from "preact/hooks";
import type { RequestError } from "../failures.ts";
import { useLoaded } from "../hooks.ts";
import { read } from "../requests.ts";

/** `asked` is when the page asked for it. */
type List = OpenFindings & { asked: number };

/** Shown at once when the person comes back from another view, since a new search takes seconds. */
let known: List | undefined;

async function load(): Promise<List> {
  const asked = performance.now();
  return { ...(await read("findings", {})), asked };
}

export function useFindings(): { data?: List; error?: RequestError; readAgain(): void } {
  const [reading, setReading] = useState(0);
  const readAgain = (): void => setReading((count) => count + 1);
  const { data = known, error } = useLoaded(String(reading), load, ["field", "refs"]);
  known = data;
  // An edit of code can make a line stale, and the server watches only documents.
  useLayoutEffect(() => {
    addEventListener("focus", readAgain);
    return () => removeEventListener("focus", readAgain);
  }, []);
  return { data, error, readAgain };
}
