import { cpSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { newApp, npmInstall, pinned, ROOT, run, tarball } from "./apps.mjs";
import { NEWEST_NODE } from "./tools/runtimes.mjs";

const node = (app, ...args) => run(app, [...NEWEST_NODE.command, ...args]);

/** Checks the types under each kind of resolution, those of the packages included, and gives the program's output. */
async function compileAndRun(app, file) {
  const tsc = [join(ROOT, "node_modules/.bin/tsc"), "--strict", "--target", "es2023", "--types", "node", file];
  await run(app, [...tsc, "--module", "node16", "--noEmit"]);
  await run(app, [...tsc, "--module", "preserve", "--moduleResolution", "bundler", "--noEmit"]);
  await run(app, [...tsc, "--module", "nodenext"]);
  return node(app, file.replace(/ts$/, "js"));
}

describe("onelane", () => {
  const app = newApp();
  beforeAll(() => npmInstall(app, ["--ignore-scripts", tarball("onelane"), pinned("ioredis"), pinned("@types/node")]));

  test.each(["types.mts", "types.cts"])("%s compiles and runs", async (file) => {
    expect(await compileAndRun(app, file)).toBe("function\n");
  });

  test("works under node:test", async () => {
    expect(await node(app, "--test", "--test-reporter=tap", "embedded.test.cjs")).toContain("# pass 3\n");
  });

  test.each(["jest@29.7.0", "jest@30.5.2"])("works under %s, with no flag", async (jest) => {
    await npmInstall(app, ["--ignore-scripts", jest]);
    const report = await node(app, "node_modules/.bin/jest", "--json", "--testMatch", "**/embedded.test.cjs");
    expect(JSON.parse(report)).toMatchObject({ success: true, numPassedTests: 3 });
  });
});

describe.each([
  ["ioredis@5.8.0", "redis@5.12.5"],
  [pinned("ioredis"), pinned("redis")],
])("the stand-ins for %s and %s", (...clients) => {
  const app = newApp();
  const tools = ["jest@30.5.2", "jest-environment-jsdom@30.5.2", ...["vitest", "bullmq", "@types/node"].map(pinned)];
  beforeAll(() => npmInstall(app, ["--ignore-scripts", tarball("onelane"), ...clients, ...tools]));

  test("have types", async () => {
    expect(await compileAndRun(app, "testing-types.mts")).toBe("2 1 0\n");
    expect(await compileAndRun(app, "clients-types.cts")).toBe("1 2 1\n");
  });

  test.each(["node", "jsdom"])("take one line under Jest, in its environment %s", async (environment) => {
    // BullMQ's dependencies would otherwise load their builds for browsers under jsdom.
    const options = ["--env", environment, "--testEnvironmentOptions", '{ "customExportConditions": ["node"] }'];
    const report = await node(app, "node_modules/.bin/jest", "--json", ...options, "--testMatch", "**/mocked.test.cjs");
    expect(JSON.parse(report)).toMatchObject({ success: true, numPassedTests: 3 });
  });

  test("take one line under Vitest", async () => {
    const report = await node(app, "node_modules/.bin/vitest", "run", "--reporter=json", "mocked.test.mjs");
    expect(JSON.parse(report)).toMatchObject({ success: true, numPassedTests: 2 });
  });

  test("work with Jest's mock of node-redis", async () => {
    const report = await node(app, "node_modules/.bin/jest", "--json", "--testMatch", "**/mocked-redis.test.cjs");
    expect(JSON.parse(report)).toMatchObject({ success: true, numPassedTests: 1 });
  });
});

test("every entry has types under the `module: commonjs` of ts-jest, and the oldest clients work", async () => {
  const app = newApp();
  const tools = ["typescript@5.9.3", pinned("@types/node")];
  await npmInstall(app, ["--ignore-scripts", tarball("onelane"), "ioredis@5.0.0", "redis@4.7.0", ...tools]);
  for (const name of ["types", "clients-types"]) cpSync(join(app, `${name}.cts`), join(app, `${name}.ts`));
  const tsc = ["node_modules/.bin/tsc", "--strict", "--target", "es2020", "--module", "commonjs", "--esModuleInterop"];
  await node(app, ...tsc, "--types", "node", "types.ts", "clients-types.ts");
  expect(await node(app, "clients-types.js")).toBe("1 2 1\n");
});

test("@onelane/engine installs and works by itself, and @onelane/persist can join it", async () => {
  const app = newApp();
  await npmInstall(app, [tarball("onelane-engine")]);
  const packagesIn = (folder) => readdirSync(join(app, folder)).filter((name) => !name.startsWith("."));
  expect([packagesIn("node_modules"), packagesIn("node_modules/@onelane")]).toEqual([["@onelane"], ["engine"]]);

  await npmInstall(app, [pinned("@types/node")]);
  expect(await compileAndRun(app, "engine-alone.mts")).toBe("");
  await npmInstall(app, ["--ignore-scripts", tarball("onelane-persist")]);
  expect(await compileAndRun(app, "engine-with-store.mts")).toBe("");
});

test("the tests of a failing store pass on the separate packages", async () => {
  const app = newApp();
  await npmInstall(app, [
    "--ignore-scripts",
    ...["engine", "persist", "server"].map((name) => tarball(`onelane-${name}`)),
  ]);
  const vitest = [...NEWEST_NODE.command, join(ROOT, "node_modules/vitest/vitest.mjs"), "run", "--reporter=json"];
  const options = { env: { ONELANE_INSTALLED: app } };
  const report = JSON.parse(await run(join(ROOT, "packages/server"), [...vitest, "persistence/hosts"], options));
  expect(report).toMatchObject({ success: true, numPassedTests: report.numTotalTests });
  expect(report.numTotalTests).toBeGreaterThan(0);
});
