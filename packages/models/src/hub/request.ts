import { send } from "../http.ts";

const MAX_REDIRECTS = 5;
/** The statuses with which a private mirror, or the hub's limit on anonymous requests, asks for a token. */
const WANTS_TOKEN = [401, 403, 429];

export interface DownloadBody {
  pieces: AsyncIterable<Buffer>;
  /** The hub's name for the revision that it served. */
  commit?: string;
}

export interface DownloadRequest {
  /** The first byte that is wanted. */
  from: number;
  /** Sent only once it is asked for, since the hub refuses an expired one even for a public model. */
  token: string | undefined;
  signal: AbortSignal;
}

/** Gives the body of a successful GET. The token goes to the hub alone, not to the storage that it redirects to. */
export async function request(start: URL, { from, token, signal }: DownloadRequest): Promise<DownloadBody> {
  let showsToken = false;
  let commit: string | undefined;
  for (let url = start, redirects = 0; redirects <= MAX_REDIRECTS; ) {
    const isHub = url.origin === start.origin;
    const asked = {
      "user-agent": "fieldwork",
      ...(from > 0 && { range: `bytes=${from}-` }),
      ...(isHub && showsToken && { authorization: `Bearer ${token}` }),
    };
    const response = await send(url, { headers: asked, signal });
    const { statusCode = 0, headers } = response;
    commit ??= /^[0-9a-f]{40}$/.exec(String(headers["x-repo-commit"]))?.[0];
    if (statusCode === (from > 0 ? 206 : 200)) return { pieces: response, commit };
    response.destroy();
    if (statusCode >= 300 && statusCode < 400 && headers.location) {
      url = new URL(headers.location, url);
      redirects++;
    } else if (isHub && token && !showsToken && WANTS_TOKEN.includes(statusCode)) showsToken = true;
    else {
      const advice = isHub && WANTS_TOKEN.includes(statusCode) ? ", which a valid HF_TOKEN may mend" : "";
      throw new Error(statusCode === 200 ? "it was cut short" : `the server answered ${statusCode}${advice}`);
    }
  }
  throw new Error("the server redirected too many times");
}
