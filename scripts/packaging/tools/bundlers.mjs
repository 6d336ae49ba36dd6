// Each of these makes the program `entry`, in the folder `app`, into something that runs from the empty folder `out`.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { nodeFileTrace } from "@vercel/nft";
import * as esbuild from "esbuild";
import * as vite from "vite";
import webpack from "webpack";

const external = ["better-sqlite3"];
const isModule = (file) => file.endsWith(".mjs");

export async function withEsbuild({ app, entry, out, file, minify }) {
  const format = isModule(file) ? "esm" : "cjs";
  const options = { bundle: true, platform: "node", format, external, minify };
  return (await esbuild.build({ entryPoints: [join(app, entry)], outfile: join(out, file), ...options })).warnings;
}

export async function withWebpack({ app, entry, out, file, minify, mode = "production" }) {
  const stats = await promisify(webpack)({
    mode,
    target: "node20",
    entry: join(app, entry),
    output: { path: out, filename: file, module: isModule(file) },
    experiments: { outputModule: isModule(file) },
    externals: external,
    externalsType: isModule(file) ? "module" : "commonjs",
    optimization: { minimize: minify },
  });
  return [...stats.compilation.errors, ...stats.compilation.warnings].map(String);
}

export async function withVite({ app, entry, out, file, minify, noExternal = true }) {
  const warnings = [];
  const output = { entryFileNames: file, format: isModule(file) ? "esm" : "cjs" };
  await vite.build({
    root: app,
    logLevel: "silent",
    ssr: { noExternal, external },
    build: { ssr: entry, outDir: out, minify, rolldownOptions: { output, onwarn: (w) => warnings.push(w.message) } },
  });
  return warnings;
}

/** Copies only the files that the tracer finds, as Next.js and Vercel do. */
export async function trace({ app, entry, out }) {
  const { fileList } = await nodeFileTrace([join(app, entry)], { base: app });
  for (const file of fileList) cpSync(join(app, file), join(out, file));
}
