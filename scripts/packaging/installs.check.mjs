// A plain `npm install` on the Node that runs these tests. In CI that is Node 20, where SQLite has to be built.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { emptyFolder, newApp, npmInstall, ROOT, run, tarball } from "./apps.mjs";
import { APP_OUTPUT, testMainJob } from "./main-job.mjs";
import { trace } from "./tools/bundlers.mjs";
import { THIS_NODE } from "./tools/runtimes.mjs";

// Both installs go into one app, so that the second finds SQLite built. Compiling it takes minutes.
const app = newApp();

describe(`a git URL, which gives the last commit, on ${THIS_NODE.name}`, () => {
  const [compiler, calls] = [join(app, "cc"), join(app, "cc.log")];
  beforeAll(() => {
    writeFileSync(calls, "");
    writeFileSync(compiler, `#!/bin/sh\necho "$*" >> "${calls}"\nexec ${process.env.CC ?? "cc"} "$@"\n`, {
      mode: 0o755,
    });
    return npmInstall(app, [`git+${pathToFileURL(ROOT)}`], { CC: compiler });
  });

  test("SQLite is not compiled a second time for the clone in which npm builds the package", () => {
    const compilations = readFileSync(calls, "utf8").match(/sqlite3\.c\b/g) ?? [];
    expect(compilations.length).toBeLessThanOrEqual(1); // None, where a prebuilt one can be downloaded.
  });
  testMainJob(app, THIS_NODE);
});

describe(`the tarball on ${THIS_NODE.name}`, () => {
  beforeAll(() => {
    rmSync(join(app, "node_modules/onelane"), { recursive: true, force: true });
    return npmInstall(app, [tarball("onelane")]);
  });

  testMainJob(app, THIS_NODE);
  test("the files that @vercel/nft traces are enough", async () => {
    const out = emptyFolder();
    await trace({ app, entry: "app.mjs", out });
    expect(await run(out, [...THIS_NODE.command, "app.mjs"])).toBe(APP_OUTPUT);
  });
});
