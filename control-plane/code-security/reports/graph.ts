export interface Graph {
  /** What the SBOM describes. */
  roots: string[];
  rootName?: string | null;
  edges: [from: string, to: string][];
  /** The name of each node that is a package. Others stand for lockfiles and the like. */
  packages: Map<string, string>;
}

/** `own` is the project's own package. `isDirect` is null for a node that no path from the project reaches. */
export function placesIn({ roots, rootName, edges, packages }: Graph): {
  own: Set<string>;
  isDirect(node: string): boolean | null;
} {
  const children = new Map<string, string[]>();
  for (const [from, to] of edges) (children.get(from) ?? children.set(from, []).get(from)!).push(to);
  const needed = new Set(edges.map(([, to]) => to));
  // syft lists the project among its packages, with no link to the root but their name.
  const namesakes = [...children.keys()].filter(
    (node) => !needed.has(node) && rootName && packages.get(node) === rootName,
  );
  const own = new Set([...roots, ...namesakes]);

  const direct = new Set<string>();
  const holders = new Set(own);
  for (const holder of holders) {
    for (const node of children.get(holder) ?? []) (packages.has(node) ? direct : holders).add(node);
  }
  const reached = new Set(direct);
  for (const node of reached) for (const child of children.get(node) ?? []) reached.add(child);
  return { own, isDirect: (node) => (reached.has(node) ? direct.has(node) : null) };
}
