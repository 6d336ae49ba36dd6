// Finds circles among the folders of a source tree. Biome's own rule sees only files, and not their imports of types.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { parseSync, Visitor } from "rolldown/utils";

/** What a file imports or re-exports, be it a value or a type, at the top or in an `import()`. */
function specifiersIn(path) {
  const { program, errors } = parseSync(path, readFileSync(path, "utf8"));
  if (errors.length > 0) throw new Error(`${path} cannot be parsed: ${errors[0].message}`);
  const specifiers = [];
  const collect = ({ source }) => typeof source?.value === "string" && specifiers.push(source.value);
  new Visitor({
    ImportDeclaration: collect,
    ExportNamedDeclaration: collect,
    ExportAllDeclaration: collect,
    ImportExpression: collect,
    TSImportType: collect,
  }).visit(program);
  return specifiers;
}

/** A layer is a folder directly under the root, or a file there. */
function layerOf(file) {
  const [first, ...rest] = file.split(sep);
  return rest.length > 0 ? `${first}/` : first;
}

/** For each layer, the layers that it imports, each with one of the imports as an example. */
function dependenciesIn(root) {
  const graph = new Map();
  const files = readdirSync(root, { recursive: true }).filter((file) => file.endsWith(".ts"));
  for (const file of files.sort()) {
    const layer = layerOf(file);
    graph.set(layer, graph.get(layer) ?? new Map());
    for (const specifier of specifiersIn(join(root, file)).filter((text) => text.startsWith("."))) {
      const target = join(dirname(file), specifier).replace(/\.js(\?.*)?$/, ".ts");
      if (layerOf(target) !== layer) graph.get(layer).set(layerOf(target), `${file} imports ${target}`);
    }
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

/** The imports that make up the shortest circle among the layers under `root`, or undefined if there is none. */
export function findCircle(root) {
  const graph = dependenciesIn(root);
  const circles = [...graph.keys()].map((layer) => shortestCircleThrough(layer, graph)).filter(Boolean);
  return circles.sort((a, b) => a.length - b.length)[0];
}
