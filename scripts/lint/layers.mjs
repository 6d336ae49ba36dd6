// Fails unless the folders of each package's source depend one way, and the engine's keep their order.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findCircle } from "./circles.mjs";
import { faultIn, LAYERS } from "./engine-order.mjs";
import { importsIn } from "./imports.mjs";

const packages = fileURLToPath(new URL("../../packages", import.meta.url));

function fail(message) {
  console.error(message);
  process.exitCode = 1;
}

for (const { name } of readdirSync(packages, { withFileTypes: true }).filter((entry) => entry.isDirectory())) {
  const imports = importsIn(join(packages, name, "src"));
  for (const folder of name === "engine" ? LAYERS.map((layer) => `${layer}/`) : [""]) {
    const circle = findCircle(imports, folder);
    if (circle) fail(`The parts of packages/${name}/src/${folder} import each other:\n  ${circle.join("\n  ")}`);
  }
  for (const [file, target] of name === "engine" ? imports : []) {
    const fault = faultIn(file, target);
    if (fault) fail(`In packages/engine/src, ${file} imports ${target}, but ${fault}.`);
  }
}
