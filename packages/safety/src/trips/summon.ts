import { spawn } from "node:child_process";
import { once } from "node:events";
import { messageOf } from "@fieldwork/core";
import { type Repository, unlocatedEnv } from "@fieldwork/git";
import type { Trip } from "@fieldwork/tripwires/trip";
import { ownSetting } from "@fieldwork/workspace/settings";

const PATIENCE_MS = 10_000;

/** Tells whoever the user has named. Returns how that failed, if it did. */
export async function summon(repository: Repository, trip: Trip): Promise<string[]> {
  const command = ownSetting({ repository }, "summonCommand");
  const webhook = ownSetting({ repository }, "summonWebhook");
  // Chat services show `text`, and read markup in it. So it holds nothing that a note or an agent wrote.
  const body = JSON.stringify({ text: `Fieldwork: the wire ${trip.wire} tripped (${trip.id}, ${trip.origin}).`, trip });
  const failed = (what: string) => (error: unknown) => `The summons by ${what} failed: ${messageOf(error)}`;
  const outcomes = await Promise.all([
    command && byCommand(command, repository.root, trip.id, body).catch(failed("command")),
    webhook && byWebhook(webhook, body).catch(failed("webhook")),
  ]);
  return outcomes.flatMap((failure) => failure || []);
}

async function byCommand(command: string, cwd: string, id: string, body: string): Promise<undefined> {
  const child = spawn(command, {
    shell: true,
    cwd,
    env: { ...unlocatedEnv(), FIELDWORK_TRIP: id },
    stdio: ["pipe", "ignore", "ignore"],
    timeout: PATIENCE_MS,
    killSignal: "SIGKILL",
  });
  // It may exit without reading.
  child.stdin.on("error", () => undefined).end(`${body}\n`);
  const [status] = await once(child, "exit");
  if (status !== 0)
    throw new Error(status === null ? `it did not end in ${PATIENCE_MS / 1000} s.` : `it exited with code ${status}.`);
}

/** A webhook's address is a secret, so no failure repeats it. */
async function byWebhook(url: string, body: string): Promise<undefined> {
  const headers = { "content-type": "application/json" };
  const request = {
    method: "POST",
    headers,
    body,
    redirect: "manual",
    signal: AbortSignal.timeout(PATIENCE_MS),
  } as const;
  const response = await fetch(url, request).catch(() => undefined);
  await response?.body?.cancel();
  if (!response?.ok) throw new Error(response ? `it answered ${response.status}.` : "it could not be reached.");
}
