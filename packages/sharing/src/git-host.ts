/** A repository on a git host. It holds nothing of the remote's address but host and path, so no credentials. */
export interface HostedRepository {
  kind: "github" | "gitlab" | "unknown";
  /** The web address, without a closing slash. */
  web: string;
  host: string;
  path: string;
}

/** Reads the URL and the scp-like forms of a remote's address. A local path is on no host. */
export function hostedAt(address: string): HostedRepository | undefined {
  const scp = /^(?:[^/]*@)?([^/:@\\]{2,}):(?!\/\/)([^@]+)$/.exec(address);
  const written = scp ? `ssh://${scp[1]}/${scp[2]}` : address;
  if (!URL.canParse(written)) return undefined;
  const url = new URL(written);
  const path = url.pathname.replace(/^\/+|(?:\.git)?\/*$/g, "");
  if (!/^(?:https?|ssh|git|git\+ssh):$/.test(url.protocol) || !url.hostname || !path.includes("/")) return undefined;
  const isWeb = url.protocol.startsWith("http");
  // An ssh port is not the web server's, and both big hosts have a second name for ssh on port 443.
  const host = isWeb ? url.host : url.hostname.toLowerCase().replace(/^(?:alt)?ssh\.(?=git(?:hub|lab)\.com$)/, "");
  const kind = /(?:^|\.)gitlab\./.test(host) ? "gitlab" : host === "github.com" ? "github" : "unknown";
  return { kind, web: `${isWeb ? url.protocol : "https:"}//${host}/${path}`, host, path };
}

/** The page that opens a request. An unknown host gets GitHub's form, which Enterprise, Gitea and Forgejo share. */
export function compareUrl({ kind, web }: HostedRepository, base: string, branch: string): string {
  if (kind === "gitlab") {
    const query = { "merge_request[source_branch]": branch, "merge_request[target_branch]": base };
    return `${web}/-/merge_requests/new?${new URLSearchParams(query)}`;
  }
  const escaped = (name: string): string => name.split("/").map(encodeURIComponent).join("/");
  return `${web}/compare/${escaped(base)}...${escaped(branch)}?expand=1`;
}
