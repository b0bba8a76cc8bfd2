import { get as getHttp, type IncomingMessage } from "node:http";
import { get as getHttps } from "node:https";

const MAX_REDIRECTS = 5;

/**
 * Gives the body of a successful GET. `fetch` is no use here: aborting it leaves a socket that is still connecting,
 * which keeps the process alive for ten more seconds.
 */
export async function request(start: URL, signal: AbortSignal): Promise<IncomingMessage> {
  let url = start;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    const get = url.protocol === "http:" ? getHttp : getHttps;
    const response = await new Promise<IncomingMessage>((resolve, reject) => {
      get(url, { signal, agent: false, headers: { "user-agent": "fieldwork" } }, resolve).on("error", reject);
    });
    const { statusCode = 0, statusMessage, headers } = response;
    if (statusCode === 200) return response;
    response.destroy();
    if (statusCode < 300 || statusCode >= 400 || !headers.location) {
      throw new Error(`the server answered ${statusCode} ${statusMessage}`.trim());
    }
    url = new URL(headers.location, url);
  }
  throw new Error("the server redirected too many times");
}
