/** A vitest reporter for CI, which installs every program that a test needs. A skipped test there has checked nothing. */
const noSkips = {
  onTestRunEnd(modules) {
    for (const { fullName } of modules.flatMap((module) => [...module.children.allTests("skipped")])) {
      console.error(`This test was skipped, which fails CI: ${fullName}`);
      process.exitCode = 1;
    }
  },
};

export const reporters = process.env.ONELANE_NO_SKIPS ? ["default", noSkips] : ["default"];
