import { BIN, Sandbox, workspace } from "./sandbox.ts";

/** The system kills a process that passes either cap, however slow or busy the machine is. */
const CAPS = "ulimit -t 20; ulimit -d 1048576";

/** A workspace in which the binary has 20 seconds of processor time and 1 GB of memory. */
export class Capped extends Sandbox {
  constructor(files = {}) {
    const { dir, env } = workspace({ "fields/ops/a.md": "Backups are kept.\n", ...files });
    super(dir, { ...env, NODE: process.execPath, BIN });
  }

  /** Runs a command line in which `fieldwork` is the binary. */
  shell(line: string, input?: string) {
    return super.exec("sh", ["-c", `${CAPS}; fieldwork() { "$NODE" "$BIN" "$@"; }; ${line}`], input);
  }

  override run(...args: string[]) {
    return super.exec("sh", ["-c", `${CAPS}; exec "$NODE" "$BIN" "$@"`, "sh", ...args]);
  }

  override start(...args: string[]) {
    const started = super.start(...args);
    if (process.platform === "linux")
      super.exec("prlimit", [`--pid=${started.child.pid}`, "--cpu=20", `--data=${2 ** 30}`]);
    return started;
  }
}
