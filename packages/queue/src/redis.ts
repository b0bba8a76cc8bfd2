import { digest, FieldworkError, messageOf, redact } from "@fieldwork/core";
import type { Repository } from "@fieldwork/git";
import { ownSetting } from "@fieldwork/workspace/settings";
import type { Workspace } from "@fieldwork/workspace/workspace";
import { Redis } from "ioredis";

const ANSWER_MS = 10_000;

/** Ioredis would wait two seconds for a socket that has already gone. */
export const RECONNECTING = {
  retryStrategy: (attempts: number): number => Math.min(200 * attempts, 5000),
  disconnectTimeout: 100,
};

/** Redis answered, and said no. */
export const isRefusal = (error: unknown): boolean => error instanceof Error && error.name === "ReplyError";

/** A Redis URL. Only `url` holds its credentials, and nothing prints that. */
export class RedisAddress {
  readonly url: string;
  readonly shown: string;
  readonly #secrets: string[];

  constructor(typed: string | undefined) {
    const hint =
      "Pass --queue redis://[user:password@]host[:port][/db], or set FIELDWORK_QUEUE to keep it off the command line.";
    if (!typed) throw new FieldworkError("USAGE", "No queue is named.", { hint });
    try {
      const { href, protocol, host, pathname, password, search, searchParams, hash } = new URL(typed);
      // A password with a bare / or # would pass for a host and a path.
      if (!/^rediss?:$/.test(protocol) || !host || !/^\/?\d*$/.test(pathname) || hash || search.includes("@"))
        throw new TypeError("It is no Redis URL.");
      this.url = href;
      this.shown = `${protocol}//${host}${pathname}`;
      this.#secrets = [password, decodeURIComponent(password), ...searchParams.getAll("password")].filter(Boolean);
    } catch {
      throw new FieldworkError("USAGE", "The queue's address is not a redis:// or rediss:// URL.", {
        hint: `${hint} Percent-encode any punctuation in the password.`,
      });
    }
  }

  /** An error's message without the password, which an old server may echo with a command that it does not know. */
  explain(error: unknown): string {
    const cause = error instanceof AggregateError ? error.errors[0] : error;
    return redact(messageOf(cause), this.#secrets).replace(/\.$/, "");
  }

  /** Describes a failed command on a connection that had worked. */
  describeFailure(error: unknown): string {
    return `Redis at ${this.shown} ${isRefusal(error) ? `refused: ${this.explain(error)}` : "has stopped answering"}.`;
  }
}

/** A connection whose commands fail at once while Redis is away, instead of waiting for it. It reconnects by itself. */
export async function connect(address: RedisAddress): Promise<Redis> {
  const redis = new Redis(address.url, {
    ...RECONNECTING,
    lazyConnect: true,
    enableOfflineQueue: false,
    connectTimeout: ANSWER_MS,
    commandTimeout: ANSWER_MS,
  });
  try {
    // The event has the cause, where the promise only says that the connection closed.
    await new Promise((ready, fail) => redis.on("error", fail).connect().then(ready, fail));
    await redis.ping();
    return redis;
  } catch (error) {
    redis.disconnect();
    const message = isRefusal(error)
      ? address.describeFailure(error)
      : `No Redis answers at ${address.shown}: ${address.explain(error)}.`;
    throw new FieldworkError("DISPATCH_FAILED", message, {
      hint: isRefusal(error)
        ? "Check the user, the password and the database number in the URL."
        : "Start redis-server there, or mend the address. A run without --queue needs no Redis.",
    });
  }
}

/** The same in every clone of one workspace, so that several repositories can share a Redis. */
export async function queueName(repository: Repository, commit: string): Promise<string> {
  const root = await repository.git.run(["rev-list", "--first-parent", "--max-parents=0", commit, "--"]);
  // The braces keep a queue's keys in one slot of a cluster, as BullMQ's scripts need.
  return `{fieldwork-${digest([root, repository.prefix], 12)}}`;
}

/** `typed` is the value of --queue. Without a URL there, the one in the user's settings counts. */
export const addressOf = (workspace: Workspace, typed: string | true | undefined): RedisAddress =>
  new RedisAddress(typeof typed === "string" ? typed : ownSetting(workspace, "queue"));
