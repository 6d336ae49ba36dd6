// An app is a folder outside the repository, with the programs of consumer/ and whatever was installed there.
import { execFile } from "node:child_process";
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { inject } from "vitest";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const MANIFEST = JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

export const pinned = (name) => `${name}@${MANIFEST.devDependencies[name]}`;
export const tarball = (name) => join(inject("scratch"), `${name}-${MANIFEST.version}.tgz`);
export const emptyFolder = () => mkdtempSync(join(inject("scratch"), "app-"));

// What npm and vitest have set for this process must not steer the programs below, or lend them packages.
const ENV = Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|NODE_(PATH|ENV)$)/.test(name)));

/** Gives the program's output, or fails with it. */
export function run(cwd, [program, ...args], { env, timeout = 150_000 } = {}) {
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, env: { ...ENV, ...env }, timeout, killSignal: "SIGKILL" }, (error, stdout) =>
      error ? reject(new Error(`${error.message}${stdout}(${error.signal ?? error.code})`)) : resolve(stdout),
    );
  });
}

export function newApp() {
  const app = emptyFolder();
  writeFileSync(join(app, "package.json"), '{ "private": true }');
  cpSync(join(ROOT, "scripts/packaging/consumer"), app, { recursive: true });
  return app;
}

export const npmInstall = (app, args, env) => run(app, ["npm", "install", ...args], { env, timeout: 850_000 });
