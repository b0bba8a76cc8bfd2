import { spawnSync } from "node:child_process";

/**
 * Signals a detached process and whatever it has started. Windows has neither groups nor signals, and ending only the
 * `cmd.exe` around a `.cmd` would leave the program itself running.
 */
export function signalGroup(pid: number, signal: NodeJS.Signals): void {
  try {
    if (process.platform !== "win32") process.kill(-pid, signal);
    else spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { stdio: "ignore", windowsHide: true });
  } catch {
    // The group is already empty.
  }
}
