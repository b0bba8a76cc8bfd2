export type Loader<T> = () => Promise<T>;

/**
 * A place where features from higher packages join a lower one. `wireFeatures` in `operations` fills each point once,
 * when the process starts. A feature's code is loaded only when a command reaches the point.
 */
export class ExtensionPoint<T> {
  #loaders?: readonly Loader<T>[];

  constructor(private readonly name: string) {}

  provide(loaders: readonly Loader<T>[]): void {
    this.#loaders = loaders;
  }

  /** The extensions, in order. A point that was never filled throws, so that nothing goes unguarded by mistake. */
  async load(): Promise<T[]> {
    if (!this.#loaders) throw new Error(`The ${this.name} are not wired. Call wireFeatures() first.`);
    return Promise.all(this.#loaders.map((load) => load()));
  }

  /** Calls each extension in turn, and gathers the answers of those that gave one. */
  async collect<R>(call: (extension: T) => Promise<R | undefined> | undefined): Promise<R[]> {
    const answers: (R | undefined)[] = [];
    for (const extension of await this.load()) answers.push(await call(extension));
    return answers.filter((answer) => answer !== undefined);
  }
}
