import { jsonIn, messageOf } from "@fieldwork/core";
import * as z from "zod";

export interface WebResult {
  title: string;
  url: string;
  text: string;
}

// This search has been tested against a mock only, not against a real service.
const TIMEOUT_MS = 10_000;
const MAX_BYTES = 2 * 1024 * 1024;

const words = z.string().nullish();
const hits = z.array(
  z.object({ title: words, url: words, link: words, content: words, description: words, snippet: words }),
);
/** The replies of SearXNG, Brave and Google's Programmable Search. */
const reply = z.union([
  z.object({ results: hits }).transform(({ results }) => results),
  z.object({ web: z.object({ results: hits }) }).transform(({ web }) => web.results),
  z.object({ items: hits }).transform(({ items }) => items),
]);

async function bodyOf(response: Response): Promise<string> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of response.body ?? []) {
    size += piece.length;
    if (size > MAX_BYTES) throw new Error("its reply is too large");
    pieces.push(piece);
  }
  return Buffer.concat(pieces).toString();
}

const plain = (html: string | null | undefined): string => (html ?? "").slice(0, 2000).replace(/<\/?\w[^<>]*>/g, "");

function hitsIn(body: string): z.infer<typeof hits> {
  const { data } = reply.safeParse(jsonIn(body));
  if (data) return data;
  throw new Error("its reply is not JSON with `results`, `web.results` or `items`");
}

/**
 * Asks the user's search service, whose address has `{query}` in it. Only its snippets are read: no page that it names
 * is fetched, and no redirect is followed. An error never repeats the address or the header, which may hold a key.
 */
export async function searchWeb(
  template: string,
  header: string | undefined,
  query: string,
  signal: AbortSignal,
): Promise<WebResult[]> {
  const address = template.replaceAll("{query}", encodeURIComponent(Buffer.from(query).toString()));
  if (!template.includes("{query}") || !/^https?:\/\/[^/@]+(?:\/|$)/.test(address) || !URL.canParse(address))
    throw new Error("its address must start with http:// or https://, name no user, and hold {query}");
  const [, name, value = ""] = /^([\w-]+):\s*([ -~]*)$/.exec(header ?? "") ?? [];
  if (header && !name) throw new Error("FIELDWORK_SEARCH_HEADER must look like `Name: value`");
  const response = await fetch(address, {
    headers: { accept: "application/json", ...(name && { [name]: value }) },
    redirect: "manual",
    signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
  }).catch((error: Error) => {
    throw new Error(messageOf(error.cause ?? error));
  });
  if (!response.ok) throw new Error(`it answered with status ${response.status}`);
  return hitsIn(await bodyOf(response)).flatMap(({ title, url, link, content, description, snippet }) => {
    const page = url ?? link ?? "";
    return /^https?:\/\/\S{1,500}$/.test(page)
      ? { title: plain(title) || page, url: page, text: plain(content ?? description ?? snippet) }
      : [];
  });
}
