// hash-wasm holds the reference XXH3 as WebAssembly, but starts it only asynchronously, and a command cannot wait.
// So the build takes the two programs out of that package, and the engine's text/xxh3.ts starts them itself.
import { readFileSync } from "node:fs";
import { join } from "node:path";

/** The source of a module that exports each program in base64. */
export function xxhashModule(folder) {
  const bundle = readFileSync(join(folder, "dist/index.esm.js"), "utf8");
  const exports = ["xxhash3", "xxhash128"].map((name) => {
    const program = new RegExp(`= "${name}";\\s+var data\\S* = ("[^"]+");`).exec(bundle)?.[1];
    if (program === undefined) throw new Error(`${folder} has no program named ${name}`);
    return `export const ${name} = ${program};`;
  });
  return exports.join("\n");
}

/** The programs are compiled from xxHash, whose own licence is in the first comment of their source. */
export function xxhashLicence(folder) {
  const source = readFileSync(join(folder, "src/xxhash3.c"), "utf8");
  return source.slice(0, source.indexOf("*/")).replace(/^[/ ]\* ?/gm, "");
}
