import { FieldworkError, type Problem } from "@fieldwork/core/errors";
import { validate } from "@fieldwork/core/validate";
import { transitionBetween } from "@fieldwork/store/compare";
import { commitNamed, stateAt, type Workspace } from "./workspace.ts";

export interface CheckOptions {
  staged?: boolean;
  range?: string;
  at?: string;
}

export interface CheckResult {
  problems: Problem[];
  trips: never[];
}

/** Every problem of one state or, for a change, only those that the change brings. */
export async function check(workspace: Workspace, options: CheckOptions): Promise<CheckResult> {
  const problems = await problemsOf(workspace, options);
  const broken = problems.some(({ code }) => code === "broken-placement");
  const explained = broken
    ? await (await import("./person/mend.ts")).withMoveHints(
        workspace,
        problems,
        await judgedCommit(workspace, options),
      )
    : problems;
  return { problems: explained.map(({ about: _, ...problem }) => problem), trips: [] };
}

async function problemsOf(workspace: Workspace, { staged, range, at }: CheckOptions): Promise<Problem[]> {
  const { store, repository } = workspace;
  if (staged)
    return transitionBetween(...(await Promise.all([store.at(store.status.head), store.staged()]))).newProblems();
  if (range === undefined) return validate((await stateAt(workspace, at)).field);

  const [from, to] = await endsOf(workspace, range);
  const forkPoint = (await repository.git.attempt(["merge-base", from, to])).stdout.trim() || from;
  return transitionBetween(...(await Promise.all([store.at(forkPoint), store.at(to)]))).newProblems();
}

async function judgedCommit(workspace: Workspace, { range, at }: CheckOptions): Promise<string | undefined> {
  return range === undefined ? at && commitNamed(workspace, at) : (await endsOf(workspace, range))[1];
}

async function endsOf(workspace: Workspace, range: string): Promise<[string, string]> {
  const [from, to, ...rest] = range.split(/\.{2,3}/);
  if (to === undefined || rest.length > 0)
    throw new FieldworkError("USAGE", `"${range}" is no range.`, { hint: "Write it as main..topic." });
  return Promise.all([commitNamed(workspace, from || "HEAD"), commitNamed(workspace, to || "HEAD")]);
}
