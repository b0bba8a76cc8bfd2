import { existsSync, lstatSync, readFileSync } from "node:fs";
import { SHELL_WORD, sha256, singleQuoted, singleUnquoted } from "@fieldwork/core";

export const HOOKS = ["pre-commit", "pre-merge-commit", "pre-push"] as const;
export type Hook = (typeof HOOKS)[number];

/**
 * Where a hook that was there first goes. In a folder beside the hooks it keeps its name, by which many hooks decide
 * what to do, and its depth, on which a relative symlink depends.
 */
export const KEPT_FOLDER = "hooks-before-fieldwork";

/** How to start Fieldwork with no help from PATH, which a GUI client does not take from the person's shell. */
export interface Launcher {
  node: string;
  program: string;
}

const LAUNCHER = new RegExp(`^node=(${SHELL_WORD})\nprogram=(${SHELL_WORD})\nhooks=`, "mu");

const sealOf = (body: string): string => sha256(body).slice(0, 12);

export function hookScript(hook: Hook, { node, program }: Launcher): string {
  // Git gives pre-push its refs on stdin, and both hooks need all of it. The dot keeps the last line break.
  const [read, feed] =
    hook === "pre-push" ? ["input=$(command -p cat; echo .)\n", `printf %s "\${input%.}" | `] : ["", ""];
  const body = `# Do not edit: your own steps go in ../${KEPT_FOLDER}/${hook}, which runs first.
node=${singleQuoted(node)}
program=${singleQuoted(program)}
hooks=\${0%/*}
kept=$hooks/../${KEPT_FOLDER}

check() {
  [ -x "$node" ] || node=$(command -v node)
  if [ -n "$node" ] && [ -f "$program" ]; then
    "$node" "$program" hooks run ${hook}
  elif [ -n "$node" ] && command -v fieldwork >/dev/null; then
    PATH=\${node%/*}:$PATH fieldwork hooks run ${hook}
  else
    [ -n "$node" ] && lost="Fieldwork is no longer at $program" || lost="Node has moved, and is not on PATH"
    [ -e "$kept/${hook}" ] && undo="move $kept/${hook} over" || undo=delete
    printf '%s\\n' "error: The ${hook} hook cannot run: $lost." \\
      "hint: Run \\\`fieldwork hooks install\\\` again. To do without the hook, $undo $0." >&2
    return 1
  fi
}

${read}status=0
if [ -x "$kept/${hook}" ]; then
  # The earlier hook may look for files beside itself.
  for file in "$hooks"/* "$hooks"/.[!.]*; do
    name=\${file##*/}
    case $name in *.sample | ${HOOKS.join(" | ")}) continue ;; esac
    [ ! -e "$file" ] || [ -e "$kept/$name" ] || command -p ln -sf "../\${hooks##*/}/$name" "$kept/$name"
  done
  # Another hook that is a link to this one means the earlier hook, under the link's name.
  if [ -L "$0" ] && [ "\${0##*/}" != ${hook} ]; then
    command -p ln -sf ${hook} "$kept/\${0##*/}" && ${feed}"$kept/\${0##*/}" "$@"
    exit
  fi
  ${feed}"$kept/${hook}" "$@" || status=$?
fi
${feed}check || [ $status != 0 ] || status=1
exit $status
`;
  return `#!/bin/sh\n# Written by \`fieldwork hooks install\` (${sealOf(body)}).\n${body}`;
}

/** What a hook of ours starts, and whether it is still as we wrote it. Undefined for anyone else's. */
export function readScript(file: string): (Launcher & { edited: boolean }) | undefined {
  // A symlink is the person's, even when it now leads to a hook of ours.
  const text = existsSync(file) && lstatSync(file).isFile() ? readFileSync(file, "utf8") : "";
  const [, seal, body] = /^# Written by `fieldwork hooks install` \((\w+)\)\.\n(.*)/ms.exec(text) ?? [];
  if (body === undefined) return undefined;
  const [, node = "''", program = "''"] = LAUNCHER.exec(body) ?? [];
  const edited = seal !== sealOf(body) || !text.startsWith("#!/bin/sh\n# Written");
  return { node: singleUnquoted(node), program: singleUnquoted(program), edited };
}
