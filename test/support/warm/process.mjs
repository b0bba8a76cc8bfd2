// Runs the built bundle once for each request, as `node fieldwork.cjs` would. Only compiled code outlives a command:
// every module is evaluated anew, so that no state passes from one command to the next.
import { closeSync, fstatSync, openSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { compileFunction } from "node:vm";

const [node, , bin] = process.argv;
const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname", "setTimeout", "setInterval"];
const compiled = new Map();
/** A timer that does not keep a process alive would still fire in the next command. */
const timers = [];
const tracked =
  (start) =>
  (...args) => {
    timers.push(start(...args));
    return timers.at(-1);
  };

function compile(filename) {
  const source = readFileSync(filename, "utf8").replace(/^#!.*/, "");
  return { body: compileFunction(source, PARAMETERS, { filename }), outside: createRequire(filename) };
}

function evaluate(file, modules) {
  if (!modules.has(file)) {
    if (!compiled.has(file)) compiled.set(file, compile(file));
    const { body, outside } = compiled.get(file);
    const require = (name) => (name.startsWith("./") ? evaluate(join(dirname(file), name), modules) : outside(name));
    const module = { exports: {} };
    modules.set(file, module);
    body(module.exports, require, module, file, dirname(file), tracked(setTimeout), tracked(setInterval));
  }
  return modules.get(file).exports;
}

/** A new file takes the lowest free descriptor, so the command's children inherit these as well. */
function redirect(folder) {
  for (const [descriptor, name] of ["stdin", "stdout", "stderr"].entries()) {
    closeSync(descriptor);
    if (openSync(join(folder, name), descriptor > 0 ? "a" : "r") !== descriptor) throw new Error(`Lost ${name}.`);
  }
  const stdin = Readable.from([readFileSync(join(folder, "stdin"))], { objectMode: false });
  Object.defineProperty(process, "stdin", { value: stdin, configurable: true });
}

/** Whether a file is still open, such as a database with its locks, that the end of a process would have closed. */
function holdsFiles() {
  return readdirSync("/dev/fd").some((descriptor) => {
    try {
      return descriptor > 2 && fstatSync(Number(descriptor)).isFile();
    } catch {
      return false; // The listing names its own descriptor, which is closed by now.
    }
  });
}

process.on("message", async ({ args, cwd, env, folder }) => {
  redirect(folder);
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
  process.argv = [node, bin, ...args];
  process.exitCode = undefined;

  // The command is over when Node has nothing left to wait for.
  process.channel.unref();
  await new Promise((resolve) => {
    process.once("beforeExit", resolve);
    evaluate(bin, new Map());
  });
  process.channel.ref();

  for (const timer of timers.splice(0)) clearTimeout(timer);
  process.stdout.removeAllListeners("error");
  // libsql closes a database only when its statements are collected.
  for (let tries = 0; holdsFiles(); tries++) {
    if (tries === 2) process.exit();
    globalThis.gc();
    await nextTurn();
  }
  process.send({ status: process.exitCode ?? 0, signal: null });
});
