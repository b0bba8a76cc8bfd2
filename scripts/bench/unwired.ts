/** Takes the place of the engine's harness in the benchmark's second build. The product has no switch for its wires. */

const nothing = (): undefined => undefined;

export class Harness {
  readonly trips = new Map<string, never>();
  readonly secrets: string[] = [];
  readonly standing: unknown;
  readonly monitor = {
    follow: (_: unknown, process: unknown): object => ({ process, asked: nothing, answered: nothing }),
    ended: nothing,
  };
  readonly scan = nothing;
  readonly vet = nothing;
  readonly committed = nothing;
  readonly withheld = nothing;
  readonly settle = nothing;
  readonly audit = nothing;
  readonly parallelism = (base: number): number => base;

  constructor(_: unknown, standing: unknown) {
    this.standing = standing;
  }
}
