import { readFileSync } from "node:fs";

/** Assembles a file of WebAssembly text, and returns the program in base64. */
export async function assemble(path) {
  const wabt = await (await import("wabt")).default();
  const module = wabt.parseWat(path, readFileSync(path, "utf8"), { threads: true });
  module.validate({ threads: true });
  return Buffer.from(module.toBinary({}).buffer).toString("base64");
}
