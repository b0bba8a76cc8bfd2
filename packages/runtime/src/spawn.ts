import type { Dispatch } from "./dispatch.ts";
import { codeOf, identityOf } from "./invocables/code.ts";
import { connectionSettings, proxiesWithLogin } from "./process/environment.ts";
import { InvocableProcess } from "./process/invocable-process.ts";
import type { ProtocolObserver } from "./process/serve.ts";

/** Starts a dispatch's program. It may write the folder `own` even when confined. `briefing` is the file with its policies. */
export async function spawn(
  dispatch: Dispatch,
  cwd: string,
  own?: string,
  briefing?: string,
): Promise<{ process: InvocableProcess; meters: ProtocolObserver[] }> {
  const { run, member, record, invocable, stopping } = dispatch;
  const { executable, mode, timeoutMs, builtIn, inheritsInput, input } = invocable;
  const [program = "", ...args] = executable;
  const command = [
    program === "node" ? process.execPath : program,
    ...args.map((word) => (briefing && word === "$FIELDWORK_BRIEFING" ? briefing : word)),
    ...(mode === "files" ? [] : [member.id]),
  ];
  const confinement = builtIn ? undefined : await run.confinement();
  if (!builtIn) record.confined = confinement !== undefined;
  const code = codeOf(run.repository, invocable);
  record.code = identityOf(code);
  const named = run.settings.env ?? [];
  const withheld = mode === "files" ? proxiesWithLogin().filter((name) => !named.includes(name)) : [];
  const notice = `A proxy's address holds a login, so ${invocable.name} gets it only with --env ${withheld.join(" --env ")}.`;
  if (withheld.length > 0 && !run.notices.includes(notice)) run.notices.push(notice);
  const started = new InvocableProcess(confinement?.wrap(command, cwd, own) ?? command, {
    cwd,
    timeoutMs,
    variables: {
      FIELDWORK_DISPATCH: member.id,
      FIELDWORK_CLIENT: run.settings.client,
      ...(briefing && { FIELDWORK_BRIEFING: briefing }),
    },
    passed: [...(builtIn ? [] : connectionSettings()), ...named],
    inheritsInput: inheritsInput && input === undefined,
    reopensOutput: !builtIn,
    confined: confinement !== undefined,
  });
  dispatch.process = started;
  if (input !== undefined && mode === "files") started.stdin?.end(input);
  if (stopping.signal.aborted) started.stop(String(stopping.signal.reason));
  return { process: started, meters: run.extensions.flatMap((each) => each.spawned?.(dispatch, started, code) ?? []) };
}
