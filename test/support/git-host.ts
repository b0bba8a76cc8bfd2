import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type Sandbox, scratch } from "./sandbox.ts";

/** Serves a repository by git's smart protocol over https on the loopback interface, to `login` alone. */
export async function serveOverHttps(repo: Sandbox, login: string): Promise<{ host: string; certificate: string }> {
  const [key, certificate] = ["key.pem", "certificate.pem"].map((name) => join(scratch(), name));
  const made =
    "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
  spawnSync("openssl", [...made.split(" "), "-keyout", key, "-out", certificate]);
  const server = createServer({ key: readFileSync(key), cert: readFileSync(certificate) }, (request, response) => {
    if (request.headers.authorization !== `Basic ${btoa(login)}`)
      return void response.writeHead(401, { "www-authenticate": "Basic" }).end();
    const isFirst = request.method === "GET";
    const args = ["upload-pack", "--stateless-rpc", ...(isFirst ? ["--advertise-refs"] : []), repo.dir];
    const git = spawn("git", args, { env: { ...repo.env, GIT_PROTOCOL: "version=2" } });
    response.writeHead(200, {
      "content-type": `application/x-git-upload-pack-${isFirst ? "advertisement" : "result"}`,
    });
    request.pipe(git.stdin.on("error", () => undefined));
    git.stdout.pipe(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { host: `127.0.0.1:${server.address().port}`, certificate };
}
