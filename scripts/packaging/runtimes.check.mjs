import { beforeAll, describe } from "vitest";
import { newApp, npmInstall, tarball } from "./apps.mjs";
import { testMainJob } from "./main-job.mjs";
import { RUNTIMES } from "./tools/runtimes.mjs";

const app = newApp();
beforeAll(() => npmInstall(app, ["--ignore-scripts", tarball("onelane")]));

describe.each(RUNTIMES)("the tarball, installed without scripts, on $name", (runtime) => testMainJob(app, runtime));
