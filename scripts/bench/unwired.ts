/** Takes the place of the wires' extension in the benchmark's second build. The product has no switch for its wires. */
export const RunWires = { read: async (): Promise<object> => ({}) };

export function wiresIn(): never {
  throw new Error("This build has no wires.");
}
