/**
 * What a field means, with no files, index or cache: chunks in a map and placements in a list. It shares no code with
 * the product. A method returns false, and changes nothing, where the product must refuse.
 */
export class FieldModel {
  /** `folder` is where its file lies. A generated chunk has none. */
  chunks = new Map<string, { body: object; folder?: string }>();
  placements: { chunk: string; scope: string; type: string }[] = [];

  copy(): FieldModel {
    return Object.assign(new FieldModel(), structuredClone({ ...this }));
  }

  create(id: string, body: object, folder?: string): boolean {
    this.chunks.set(id, { body, folder });
    return true;
  }

  edit(id: string, body: object): boolean {
    this.chunks.get(id).body = body;
    return true;
  }

  place(chunk: string, scope: string, type: string): boolean {
    this.placements.push({ chunk, scope, type });
    return true;
  }

  unplace(chunk: string, scope: string, type: string): boolean {
    if (type === "instance" && this.chunks.get(chunk).folder === scope) return false;
    this.placements = this.placements.filter((p) => p.chunk !== chunk || p.scope !== scope || p.type !== type);
    return true;
  }

  remove(id: string): boolean {
    if ([...this.chunks.values()].some(({ folder }) => folder === id)) return false;
    this.chunks.delete(id);
    this.placements = this.placements.filter(({ chunk, scope }) => chunk !== id && scope !== id);
    return true;
  }

  move(id: string, to: string, folder: string): boolean {
    this.chunks.set(to, { ...this.chunks.get(id), folder });
    this.chunks.delete(id);
    const renamed = (end: string) => (end === id ? to : end);
    this.placements = this.placements.map((p) => ({ ...p, chunk: renamed(p.chunk), scope: renamed(p.scope) }));
    return true;
  }

  /** As `type scope`, sorted. */
  placementsOf(id: string): string[] {
    const { folder } = this.chunks.get(id);
    const written = this.placements.filter(({ chunk }) => chunk === id).map(({ type, scope }) => `${type} ${scope}`);
    return [...new Set([...written, ...(folder ? [`instance ${folder}`] : [])])].sort();
  }

  scope(scopes: string[], not: string[], deep: boolean): string[] {
    const reaches = (id: string, scope: string, seen = new Set([id])): boolean =>
      this.#scopesOf(id, "instance").some(
        (type) => type === scope || (!seen.has(type) && reaches(type, scope, seen.add(type))),
      );
    const isOn = (id: string, scope: string) =>
      this.#scopesOf(id).includes(scope) || (deep && id !== scope && reaches(id, scope));
    return [...this.chunks.keys()]
      .filter((id) => scopes.every((scope) => isOn(id, scope)) && !not.some((scope) => isOn(id, scope)))
      .sort();
  }

  /** The other scopes that these chunks are on, each with how many of them it has. */
  connected(ids: string[], scopes: string[]): Record<string, number> {
    const others = ids.flatMap((id) => [...new Set(this.#scopesOf(id))]).filter((id) => !scopes.includes(id));
    return Object.fromEntries(others.map((id) => [id, others.filter((other) => other === id).length]));
  }

  search(words: string[]): string[] {
    const holds = (body: object) => words.every((word) => Object.values(body).join(" ").split(" ").includes(word));
    return [...this.chunks].flatMap(([id, { body }]) => (holds(body) ? id : [])).sort();
  }

  #scopesOf(id: string, only = ""): string[] {
    return this.placementsOf(id).flatMap((placement) => (placement.startsWith(only) ? placement.split(" ")[1] : []));
  }
}
