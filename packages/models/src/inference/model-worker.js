// Starts the worker when running from source, since Node 20 cannot load TypeScript.
// In a build, the compiled worker has this name.
import { register } from "tsx/esm/api";

register();
await import("./model-worker.ts");
