import { readdirSync, rmSync } from "node:fs";
import type { Proposal, Site } from "./site.ts";
import type { Subject } from "./subject.ts";

/** One use of the product, ready to start. */
export interface Act {
  args: string[];
  env?: NodeJS.ProcessEnv;
  /** Plays the user's part until the command is over, and notes each write that it acknowledges. */
  follow?(subject: Subject): Promise<void>;
}

export const WRITES = 6;
const ORDERS = ["ACKS", "STEM", "WRITES", "PACE", "EDIT", "ABOUT", "SERVICE"].flatMap((name) => [
  "--env",
  `FAULT_${name}`,
]);

function scribing(site: Site, args: string[], orders: NodeJS.ProcessEnv): Act {
  const usual = {
    FAULT_ACKS: site.acks,
    FAULT_STEM: site.fresh("tok"),
    FAULT_WRITES: String(WRITES),
    FAULT_PACE: "0",
  };
  return { args: [...args, "--field", "notes", ...ORDERS], env: { ...usual, ...orders } };
}

/** A reference to a draft must not count as a copy of its token. */
const draftId = (token: string): string => `notes/${token.replace("tok", "draft")}`;
const draftFile = (token: string): string => `fields/${draftId(token)}.md`;
export const isDraft = (path: string): boolean => /fields\/notes\/draft-[\w-]+\.md$/.test(path);

function writeDraft(site: Site, token: string): void {
  if (!site.has(draftFile(token))) site.write(draftFile(token), `${token}\n`);
  site.drafts.set(draftFile(token), `${token}\n`);
}

/** The user throws away the drafts that were not committed, so that the next run needs no snapshot. */
export async function dropDrafts(site: Site): Promise<void> {
  if (site.drafts.size === 0) return;
  for (const file of await site.git("ls-files", "--others", "fields/notes")) if (isDraft(file)) rmSync(site.path(file));
  site.drafts.clear();
}

/** Makes a run that adds notes and edits one. In a replay, one is about a draft, which `accept` must then commit. */
export async function propose(site: Site, mode: "merge" | "replay", maker = "case"): Promise<Proposal> {
  const stem = site.fresh(`tok-${maker}`);
  const draft = mode === "replay" ? `${stem}d` : undefined;
  if (draft) writeDraft(site, draft);
  const { args, env } = scribing(site, ["run", "scribe"], {
    FAULT_STEM: stem,
    FAULT_EDIT: `notes/page-${site.proposals.length}`,
    FAULT_ABOUT: draft && draftId(draft),
  });
  const run = String(JSON.parse(await site.succeed(args, env)).run.id);
  await dropDrafts(site);
  const tokens = site.acknowledged().flatMap(({ token }) => (token.startsWith(`${stem}-`) ? token : []));
  const proposal = { run, tokens, draft };
  site.proposals.push(proposal);
  return proposal;
}

const succeeds = (subject: Subject): Promise<boolean> => subject.ended.then(() => subject.child.exitCode === 0);

async function accept(site: Site, mode: "merge" | "replay"): Promise<Act> {
  const isOpen = ({ draft, isAccepted }: Proposal): boolean => !isAccepted && (mode === "replay") === Boolean(draft);
  const proposal = site.proposals.find(isOpen) ?? (await propose(site, mode));
  if (proposal.draft) writeDraft(site, proposal.draft);
  const follow = async (subject: Subject): Promise<void> => {
    if (!(await succeeds(subject))) return;
    const result = JSON.parse(subject.stdout);
    if (result.mode !== mode) throw new Error(`A ${mode} was expected: ${subject.stdout}`);
    for (const token of proposal.tokens) site.acknowledge({ token, commit: result.commit, place: "branch" });
  };
  return { args: ["accept", proposal.run], follow };
}

function add(site: Site): Act {
  const token = site.fresh("tok");
  const follow = async (subject: Subject): Promise<void> => {
    if (await succeeds(subject))
      site.acknowledge({ token, commit: JSON.parse(subject.stdout).commit, place: "branch" });
  };
  return { args: ["add", "notes", token], follow };
}

/** Three files change: the old one, the new one and one that refers to it. */
function mv(site: Site): Act {
  const [now = ""] = readdirSync(site.path("fields/moving")).filter((name) => name.startsWith("wanderer"));
  const follow = async (subject: Subject): Promise<void> => {
    if (await succeeds(subject))
      site.acknowledge({ token: "tok-wanderer", commit: JSON.parse(subject.stdout).commit, place: "branch" });
  };
  return { args: ["mv", `fields/moving/${now}`, `moving/${site.fresh("wanderer")}`], follow };
}

function mcp(site: Site): Act {
  const follow = async (subject: Subject): Promise<void> => {
    let last = 0;
    const ask = async (method: string, params: object): Promise<string> => {
      subject.child.stdin?.write(`${JSON.stringify({ jsonrpc: "2.0", id: ++last, method, params })}\n`);
      const reply = (): string | undefined => subject.stdout.split("\n").slice(0, -1)[last - 1];
      await subject.until(() => reply() !== undefined);
      return reply() ?? "";
    };
    const clientInfo = { name: site.fresh("agent"), version: "1" };
    await ask("initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo });
    for (let count = 0; count < WRITES && !subject.isOver; count++) {
      const token = site.fresh("tok");
      const reply = await ask("tools/call", { name: "add", arguments: { field: "notes", text: token } });
      const commit = /\\"commit\\":\\"(\w+)/.exec(reply)?.[1];
      if (commit) site.acknowledge({ token, commit, place: "run" });
      else if (reply) subject.refusals.push(reply);
    }
    subject.child.stdin?.end();
  };
  return { args: ["mcp"], follow };
}

/** A service writes while the user saves a note. The save is acknowledged when the watcher next says that it has settled. */
function watch(site: Site): Act {
  const token = site.fresh("tok");
  const follow = async (subject: Subject): Promise<void> => {
    const says = (pattern: string): Promise<boolean> =>
      subject.until(() => new RegExp(`${pattern}|"type":"notice"`, "s").test(subject.stdout));
    if (!(await says('"watching"'))) return;
    // On a full disk the user cannot save either.
    if (!site.isFull) {
      writeDraft(site, token);
      const settled = `${draftFile(token)}.*"settled"`;
      await says(settled);
      if (new RegExp(settled, "s").test(subject.stdout)) site.acknowledge({ token, place: "run" });
    }
    subject.child.kill("SIGINT");
  };
  return { ...scribing(site, ["watch", "scribe"], { FAULT_SERVICE: "1" }), follow };
}

export const ACTS = {
  run: (site: Site): Act => scribing(site, ["run", "scribe"], {}),
  /** Two invocables, slow enough for the run to publish on the way, on top of an uncommitted note. */
  snapshot(site: Site): Act {
    writeDraft(site, site.fresh("tok"));
    return scribing(site, ["run", "scribe", "copyist"], { FAULT_PACE: "120" });
  },
  mcp,
  watch,
  add,
  mv,
  merge: (site: Site): Promise<Act> => accept(site, "merge"),
  replay: (site: Site): Promise<Act> => accept(site, "replay"),
  /** Like any command, it first recovers what is left of a dead one. */
  read: (): Act => ({ args: ["scope", "notes", "--limit", "1"] }),
};

export type ActName = keyof typeof ACTS;
