// Lists the imports of a source tree. Biome's own rules do not see imports of types.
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

/** Each relative import under `root`, as two paths from there that use "/". */
export function importsIn(root) {
  const files = readdirSync(root, { recursive: true }).filter((file) => file.endsWith(".ts"));
  return files.sort().flatMap((file) =>
    specifiersIn(join(root, file))
      .filter((text) => text.startsWith("."))
      .map((text) => [file, join(dirname(file), text).replace(/\.js(\?.*)?$/, ".ts")])
      .map((paths) => paths.map((path) => path.replaceAll(sep, "/"))),
  );
}
