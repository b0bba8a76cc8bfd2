import { spawnSync } from "node:child_process";
import { constants, mkdtempSync, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Pipe {
  reader: Socket;
  /** The descriptor to hand to the child, and then to close. */
  writer: number;
}

/**
 * Real pipes for a child's stdout and stderr. Node's own are sockets, which Linux cannot open again by name, so
 * `echo > /dev/stderr` fails on them. Empty where they are not needed, or cannot be made.
 */
export function outputPipes(): Pipe[] {
  if (process.platform !== "linux") return [];
  let folder: string;
  try {
    folder = mkdtempSync(join(tmpdir(), "fieldwork-pipes-"));
  } catch {
    // Sockets serve every other way of writing.
    return [];
  }
  try {
    const files = ["out", "err"].map((name) => join(folder, name));
    if (spawnSync("mkfifo", ["-m", "600", "--", ...files], { stdio: "ignore" }).status !== 0) return [];
    return files.map((file) => {
      // The reader comes first and does not block, since opening one end otherwise waits for the other.
      const fd = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
      return {
        writer: openSync(file, constants.O_WRONLY),
        reader: new Socket({ fd, readable: true, writable: false }),
      };
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
