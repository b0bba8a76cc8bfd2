import { createHash, timingSafeEqual } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { Context, MiddlewareHandler } from "hono";

/** A page may run its own script and styles and talk to its own server, and nothing else. */
const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
].join("; ");

const HEADERS = {
  "Content-Security-Policy": POLICY,
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "Cache-Control": "no-store",
};

const refuse = (c: Context, status: 401 | 403, message: string, hint: string): Response =>
  c.json({ error: { code: "BOUNDARY_VIOLATION", message, hint } }, status);

const OPEN_IT = "Open the address that `fieldwork ui` printed.";

/** Refuses other sites. One could point its own name at 127.0.0.1, which the `Host` header reveals. */
export const sameOrigin: MiddlewareHandler<{ Bindings: HttpBindings }> = async (c, next) => {
  for (const [name, value] of Object.entries(HEADERS)) c.header(name, value);
  const { host = "", origin } = c.env.incoming.headers;
  // The port is left open, since an SSH tunnel may give it another number.
  if (!/^(?:127\.0\.0\.1|localhost)(?::\d{1,5})?$/.test(host))
    return refuse(c, 403, "`fieldwork ui` answers only to 127.0.0.1 and localhost.", OPEN_IT);
  if (origin !== undefined && origin !== `http://${host}`)
    return refuse(c, 403, "`fieldwork ui` answers only to its own page.", OPEN_IT);
  return next();
};

const hashed = (text: string): Buffer => createHash("sha256").update(text).digest();

/** The token travels in a header. A cookie would also go to every other server on this machine. */
export const withToken =
  (token: string): MiddlewareHandler =>
  async (c, next) =>
    timingSafeEqual(hashed(c.req.header("Authorization") ?? ""), hashed(`Bearer ${token}`))
      ? next()
      : refuse(c, 401, "This request lacks the token that `fieldwork ui` printed.", OPEN_IT);
