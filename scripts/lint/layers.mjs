// Fails unless the folders of each package's source depend one way.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { findCircle } from "./circles.mjs";

const packages = fileURLToPath(new URL("../../packages", import.meta.url));

for (const entry of readdirSync(packages, { withFileTypes: true })) {
  const circle = entry.isDirectory() && findCircle(join(packages, entry.name, "src"));
  if (!circle) continue;
  console.error(`The folders of packages/${entry.name}/src import each other in a circle:\n  ${circle.join("\n  ")}`);
  process.exitCode = 1;
}
