import { type Agent, type IncomingMessage, request as overHttp } from "node:http";
import { request as overHttps } from "node:https";
import { getProxyForUrl } from "proxy-from-env";

export const isLoopback = ({ hostname }: URL): boolean => /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/.test(hostname);

export interface HttpRequest {
  method?: string;
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
}

/** Loopback addresses never go through a proxy. */
async function proxyFor(url: URL, signal: AbortSignal | undefined): Promise<Agent | undefined> {
  const proxy = isLoopback(url) ? "" : getProxyForUrl(url.href);
  if (!proxy) return undefined;
  if (!/^https?:/.test(proxy)) throw new Error("only an http or https proxy is supported; set HTTPS_PROXY to one");
  return url.protocol === "http:"
    ? new (await import("http-proxy-agent")).HttpProxyAgent(proxy, { signal })
    : new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, { signal });
}

/**
 * One request, through the proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY choose. It follows no redirect. `fetch` is no
 * use here: it ignores those, gives up after 300 s, and when aborted leaves a connecting socket to keep the process alive.
 */
export async function send(url: URL, { body, ...options }: HttpRequest): Promise<IncomingMessage> {
  const agent = await proxyFor(url, options.signal);
  const request = url.protocol === "http:" ? overHttp : overHttps;
  return new Promise((resolve, reject) => {
    request(url, { ...options, agent }, resolve)
      .on("error", reject)
      .end(body);
  });
}
