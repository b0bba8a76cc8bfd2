// A small project whose commits each leave a document behind. `npm start` runs `drift` on it.
import { fs, path } from "zx";
import { output } from "../scripts/project.ts";

const rules = (approvals: string): string => `## Rules

- Never log the body of a webhook, because it may hold a customer's data.
- Every handler must be safe to run twice, since a delivery can be repeated.
- ${approvals}
- Keep each pull request to one change, and say in its description why it is needed.
`;
const OLD_RULE = "A change to the database schema needs the approval of two maintainers before it is merged.";
const NEW_RULE = "A change to the database schema needs the approval of three maintainers before it is merged.";

const FILES = {
  "package.json": `{
  "name": "relay",
  "type": "module",
  "scripts": {
    "start": "node src/server.js",
    "test:unit": "node --test"
  }
}
`,
  "src/config.js": `export const config = {
  port: 8080,
  maxRetries: 5,
  timeoutMs: 3000,
};
`,
  "src/sign.js": `import { createHmac } from "node:crypto";

export const signatureOf = (body, secret) => createHmac("sha256", secret).update(body).digest("hex");
`,
  "src/server.js": `import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { config } from "./config.js";
import { signatureOf } from "./sign.js";

createServer(async (request, response) => {
  const body = await buffer(request);
  const headers = { "x-signature": signatureOf(body, process.env.RELAY_SECRET) };
  for (let attempt = 0; attempt <= config.maxRetries; attempt++) {
    const signal = AbortSignal.timeout(config.timeoutMs);
    const reply = await fetch(process.env.RELAY_TARGET, { method: "POST", headers, body, signal }).catch(() => null);
    if (reply?.ok) return response.end();
  }
  response.writeHead(502).end();
}).listen(config.port);
`,
  "README.md": `# Relay

Relay signs incoming webhooks and passes them on. Start it with \`npm start\`.

If deliveries stop arriving, follow [the runbook](docs/operations.md#restarting).
`,
  "docs/operations.md": `# Operations

## Settings

| Setting | Default | Means |
|---|---|---|
| \`port\` | 8080 | Where Relay listens |
| \`maxRetries\` | 5 | How often a failed delivery is tried again |
| \`timeoutMs\` | 3000 | How long one attempt may take |

## Restarting

Stop the process and start it again. Senders repeat what was under way.
`,
  "AGENTS.md": `# Working on Relay

Run \`npm run test:unit\` before you commit.

Signatures are made in \`src/sign.js\`, and nowhere else.

${rules(OLD_RULE)}`,
  ".github/copilot-instructions.md": `# Instructions for Copilot

${rules(OLD_RULE)}`,
};

/** Writes the project and its history into an empty repository. */
export function writeRelay(folder: string): void {
  const git = (...args: string[]): string => output(folder, "git", ...args);
  const replace = (file: string, old: string, text: string): void =>
    fs.writeFileSync(path.join(folder, file), fs.readFileSync(path.join(folder, file), "utf8").replace(old, text));
  const commit = (subject: string): void => {
    git("add", "--all", "--force");
    git("commit", "-qm", subject);
  };

  for (const [file, text] of Object.entries(FILES)) fs.outputFileSync(path.join(folder, file), text);
  commit("Relay signed webhooks");

  replace("package.json", "test:unit", "test:fast");
  commit("Rename the script for the quick tests");

  fs.moveSync(path.join(folder, "src/sign.js"), path.join(folder, "src/security/sign.js"));
  replace("src/server.js", "./sign.js", "./security/sign.js");
  commit("Move signing into a folder of its own");

  replace("src/config.js", "maxRetries: 5", "maxRetries: 8");
  commit("Retry more often");

  replace("docs/operations.md", "## Restarting", "## Restarting safely");
  commit("Retitle the section on restarts");

  replace("AGENTS.md", OLD_RULE, NEW_RULE);
  commit("Ask for a third approval of schema changes");
}
