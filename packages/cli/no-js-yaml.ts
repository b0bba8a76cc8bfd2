// Stands in for gray-matter's default YAML engine, which `yaml` replaces and which would be a third of the parser's code.
function refuse(): never {
  throw new Error("Front matter is read with `yaml` only.");
}

export { refuse as safeDump, refuse as safeLoad };
