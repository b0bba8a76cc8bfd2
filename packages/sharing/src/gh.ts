import { spawnSync } from "node:child_process";
import { withoutCredentials } from "@fieldwork/core";
import type { HostedRepository } from "./git-host.ts";

export interface PullRequest {
  title: string;
  body: string;
  branch: string;
  base: string;
  draft: boolean;
}

/** `manual` means that gh cannot be used here, and `failed` that it should have worked. */
export type GhOutcome = { state: "opened" | "exists"; url?: string } | { state: "manual" | "failed"; why: string };

const TIMEOUT_MS = 120_000;
/** gh's documented exit code for a command that needs authentication. */
const NEEDS_LOGIN = 4;

export function openWithGh(cwd: string, hosted: HostedRepository | undefined, request: PullRequest): GhOutcome {
  if (hosted?.kind === "gitlab") return { state: "manual", why: "the remote is not on GitHub" };
  const { title, body, branch, base, draft } = request;
  // With --head, gh neither pushes nor forks. A host that we do not know is left for gh to recognise among the
  // remotes, because naming it would send the user's Enterprise token there.
  const args = [
    ...["pr", "create", "--head", branch, "--base", base, "--title", title, "--body-file", "-"],
    ...(hosted?.kind === "github" ? ["--repo", `${hosted.host}/${hosted.path}`] : []),
    ...(draft ? ["--draft"] : []),
  ];
  const env = { ...process.env, GH_PROMPT_DISABLED: "1", GH_NO_UPDATE_NOTIFIER: "1", GH_REPO: undefined };
  const options = { cwd, env, input: body, timeout: TIMEOUT_MS, windowsHide: true };
  const { status, stdout, stderr, error } = spawnSync("gh", args, { ...options, encoding: "utf8" });
  if (error && "code" in error && error.code === "ENOENT") return { state: "manual", why: "gh is not installed" };
  const urlIn = (text: string): string | undefined => text.match(/https?:\/\/\S+/g)?.at(-1);
  const said = withoutCredentials(stderr?.trim() || error?.message || `exit code ${status}`);
  if (status === 0) return { state: "opened", url: urlIn(stdout) };
  if (/a pull request .*already exists/i.test(said)) return { state: "exists", url: urlIn(said) };
  // This message suggests `gh auth login` too, so it is told apart first.
  if (/known GitHub host/.test(said)) return { state: "manual", why: "gh does not know the remote as a GitHub host" };
  if (status === NEEDS_LOGIN || /gh auth login|HTTP 401/.test(said))
    return { state: "manual", why: "gh is not logged in (`gh auth login`)" };
  return { state: "failed", why: `gh failed: ${said}` };
}
