import { dirname, join } from "node:path";
import { AGENTS } from "@fieldwork/agents/setup/agent-files";
import { RESTORE_LINKS } from "@fieldwork/agents/setup/links";
import { type SetupResult, setup } from "@fieldwork/agents/setup/setup";
import { KEEPER } from "@fieldwork/agents/setup/skills";
import { CONFIG_FILE, FieldworkError, shellWord } from "@fieldwork/core";
import { isInTests, isVendored } from "@fieldwork/drift/tree/roles";
import type { Repository } from "@fieldwork/git";
import { unsearchedNotice } from "@fieldwork/search/unsearched";
import { inAnyCheckout, inWorkspace } from "@fieldwork/workspace/workspace";
import { init } from "../../init.ts";
import { flag, Outcome, operation, type Person } from "../../operation.ts";
import { dim, green, lines, repositoryPlace, table, wrapped, yellow } from "../../render/index.ts";
import { agent } from "./options.ts";

const IRREGULAR_SHOWN = 5;

const warning = (text: string): string => wrapped("", yellow(text));

const PURPOSES: Record<SetupResult["parts"][number]["part"], string> = {
  server: "lets it search your docs and save notes",
  hooks: "hooks: report stale docs, stop it if it loops",
  "local hooks": "the hooks for subfolders and worktrees",
  exclusion: "keeps settings.local.json out of git",
  instructions: "tells it how to use Fieldwork",
  "former instructions": "old instructions",
  "docs skill": "lets you say “check our docs”",
  skills: "a link to patterns/, for shared skills",
};

/** Those of these files and folders that `git add` would take something from. */
async function uncommittedAmong(repository: Repository, paths: string[]): Promise<string[]> {
  const inside = paths.filter((path) => !path.startsWith("../"));
  const changed = await repository.git.fields([
    ...["ls-files", "-z", "--others", "--modified", "--exclude-standard", "--"],
    ...inside.map((path) => `:(top,literal)${path}`),
  ]);
  return [...new Set(inside)].filter((path) => changed.some((file) => `${file}/`.startsWith(`${path}/`)));
}

/** The files without which a teammate's agent is not connected, and that git ignores. */
async function ignoredAmong({ git }: Repository, parts: SetupResult["parts"]): Promise<string[]> {
  const ignored: string[] = [];
  for (const { file } of parts.filter(({ part }) => ["server", "hooks", "instructions"].includes(part)))
    if ((await git.attempt(["check-ignore", "--", file])).status === 0) ignored.push(file);
  return ignored;
}

/** An agent has one set of hooks in a repository, so a second workspace would take them from the first, and its rules with them. */
async function requireNoOtherWorkspace({ git, top }: Repository, adds: boolean): Promise<void> {
  const listed = ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", `:(glob)**/${CONFIG_FILE}`];
  const other = (await git.fields(listed)).find((path) => !isInTests(path) && !isVendored(path));
  if (other === undefined) return;
  throw new FieldworkError("USAGE", `This folder is in no workspace, but the repository has one: ${other}.`, {
    hint: `Repeat this with -C ${shellWord(join(top, dirname(other)))}${adds ? ", or make another here with `fieldwork init`" : ""}.`,
  });
}

export default operation({
  example: "setup claude",
  details:
    "Instructions go into AGENTS.md, or your CLAUDE.md if you have one, or a Cursor rule. A CLAUDE.local.md hides AGENTS.md from Claude Code unless it has the line @AGENTS.md. The agent's skills folder becomes a link to patterns/. If the agent has skills of its own, each pattern gets a link instead. Arguments that you add after `mcp` in the server's settings are kept.",
  input: {
    agent,
    check: flag("--check", "only say what is missing", { conflicts: ["remove"] }),
    remove: flag("--remove", "take out what setup put in"),
  },
  async run({ agent, check, remove }, { cwd, launcher }: Person) {
    const mode = check ? "check" : remove ? "remove" : "add";
    const top = await inWorkspace(cwd, async ({ store, repository }) => {
      if (!store.layout.isBare) return undefined;
      await requireNoOtherWorkspace(repository, mode === "add");
      // Settings that cannot be edited must stop it before anything is written.
      if (mode === "add") setup(repository, agent, launcher, "check");
      return mode === "add" ? repository.root : undefined;
    });
    if (top) await init(top, { mountsDocs: true, policies: false, commit: false });
    const json = await inAnyCheckout(cwd, async (workspace) => {
      const { repository } = workspace;
      const result = setup(repository, agent, launcher, mode);
      const files = [
        repository.toGit(CONFIG_FILE),
        ...result.parts.map(({ file }) => file),
        repository.toGit(`patterns/${KEEPER}`),
      ];
      return {
        ...result,
        to_commit: mode === "add" && result.portable ? await uncommittedAmong(repository, files) : [],
        ignored: mode === "add" ? await ignoredAmong(repository, result.parts) : [],
        notice: remove ? undefined : await unsearchedNotice(workspace),
      };
    });
    const { parts, outside, portable, shadowed, irregular, own_server } = json;
    const { hid_agents_md, unread_from, plain_links, links_refused, shared } = json;
    const { title, consent } = AGENTS[agent];
    const differs = parts.some((part) => part.differs);
    const [changed, same] = {
      add: [green("written"), dim("already there")],
      check: [yellow("missing or out of date"), green("in place")],
      remove: [green("taken out"), dim("not there")],
    }[mode];
    const stateOf = ({ part, file, differs }: (typeof parts)[number]): string => {
      if (part === "former instructions") return check ? yellow("to be taken out") : green("taken out");
      return shared.includes(file) ? dim("kept for another agent") : ((differs ? changed : same) ?? "");
    };
    const closing = {
      add: `${title} is set up. ${consent}${portable ? "" : " These files name this machine's copy of Fieldwork, which is not on PATH, so keep them out of your commits."}`,
      check: differs
        ? `Run \`fieldwork setup ${agent}\`.`
        : `The files for ${title} are in place. If you have not yet: ${consent}`,
      remove: `${title} is disconnected.`,
    }[mode];
    const text = (): string =>
      lines(
        table(
          [
            ...(top ? [[repositoryPlace({ file: CONFIG_FILE }), green("written"), dim("Fieldwork's settings")]] : []),
            ...parts
              .filter(
                ({ part, file }) =>
                  !outside.includes(file) && !(part === "skills" && (links_refused || plain_links.includes(file))),
              )
              .map((each) => [repositoryPlace(each), stateOf(each), dim(PURPOSES[each.part])]),
            ...json.to_commit
              .filter((file) => file.endsWith(KEEPER))
              .map((file) => [repositoryPlace({ file }), green("written"), dim("keeps that folder in git")]),
          ],
          "  ",
        ),
        ...outside.map((file) => warning(`${file} lies outside this repository, so it was left alone.`)),
        hid_agents_md &&
          warning(
            check
              ? "The CLAUDE.md that an earlier setup created keeps Claude Code from reading AGENTS.md."
              : "The CLAUDE.md that an earlier setup created kept Claude Code from reading AGENTS.md. Now it reads it again.",
          ),
        unread_from !== undefined &&
          warning(
            `Codex does not read AGENTS.md from line ${unread_from} on. Shorten it, or raise project_doc_max_bytes (32 KiB by default) in .codex/config.toml.`,
          ),
        ...plain_links.map((file) =>
          warning(
            `${file} is a link that git has checked out as a plain file, so ${title} cannot follow it. ${RESTORE_LINKS}`,
          ),
        ),
        links_refused &&
          warning(
            "No links can be made here, so it finds the patterns only with `match`. On Windows, switch Developer Mode on and repeat this.",
          ),
        own_server && yellow("Its fieldwork server was written by hand, so it was neither changed nor checked."),
        shadowed.length > 0 &&
          warning(`It has skills of its own called ${shadowed.join(", ")}, so it does not get those patterns.`),
        ...irregular
          .slice(0, IRREGULAR_SHOWN)
          .map(({ name, why }) => warning(`It may pass over patterns/${name}, which is no valid skill: ${why}.`)),
        irregular.length > IRREGULAR_SHOWN &&
          yellow(`--json lists ${irregular.length - IRREGULAR_SHOWN} more of those.`),
        json.notice && warning(json.notice),
        wrapped("", closing),
        json.to_commit.length > 0 &&
          lines(
            "Nothing was committed. To connect teammates who have Fieldwork installed:",
            `  git add ${json.to_commit.map((file) => repositoryPlace({ file })).join(" ")}`,
            `  git commit -m "Connect ${title} to Fieldwork"`,
          ),
        json.ignored.length > 0 &&
          warning(
            `Git ignores ${json.ignored.map((file) => repositoryPlace({ file })).join(", ")}, so each teammate must run \`fieldwork setup ${agent}\` too.`,
          ),
      );
    return new Outcome(json, text, check && differs);
  },
});
