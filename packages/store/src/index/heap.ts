/** Work on this many chunks leaves enough garbage to matter. */
const LARGE = 20_000;
let isSparing = false;

/**
 * On a machine with memory to spare, V8 lets its heap grow to four times what is alive before it collects. For bulk
 * work a quarter more will do, which costs a fifth more processor time and saves a third of the memory.
 */
export function spareMemoryFor(chunks: number): void {
  if (chunks < LARGE || isSparing) return;
  isSparing = true;
  process.getBuiltinModule("node:v8").setFlagsFromString("--heap-growing-percent=25");
}
