// Finds circles among the folders of a source tree.

/** For each folder or file directly in `folder`, the others there that it imports, each with one import as an example. */
function dependenciesIn(folder, imports) {
  const partOf = (path) => (path.startsWith(folder) ? path.slice(folder.length).split("/")[0] : undefined);
  const graph = new Map();
  for (const [file, target] of imports) {
    const [from, to] = [partOf(file), partOf(target)];
    if (from === undefined || to === undefined || from === to) continue;
    graph.set(from, (graph.get(from) ?? new Map()).set(to, `${file} imports ${target}`));
  }
  return graph;
}

/** The search is breadth-first, since the shortest circle is the one that shows which import is out of place. */
function shortestCircleThrough(start, graph) {
  const routes = new Map([[start, []]]);
  for (const [layer, route] of routes) {
    for (const [next, example] of graph.get(layer) ?? []) {
      if (next === start) return [...route, example];
      if (!routes.has(next)) routes.set(next, [...route, example]);
    }
  }
  return undefined;
}

/** The imports that make up the shortest circle among the parts of a folder, or undefined if there is none. */
export function findCircle(imports, folder = "") {
  const graph = dependenciesIn(folder, imports);
  const circles = [...graph.keys()].map((layer) => shortestCircleThrough(layer, graph)).filter(Boolean);
  return circles.sort((a, b) => a.length - b.length)[0];
}
