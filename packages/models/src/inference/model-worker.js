// Starts the worker when running from source, since Node 20 cannot load TypeScript.
// In the bundle, the compiled worker takes this file's name (see bundle.ts).
import { register } from "tsx/esm/api";

register();
await import("./worker.ts");
