import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Builds and packs once for all the tests, into a folder that holds their apps too. */
export default function pack({ provide }) {
  const scratch = mkdtempSync(join(tmpdir(), "onelane-packaging-"));
  const options = { cwd: new URL("../..", import.meta.url), stdio: "pipe" };
  execFileSync("npm", ["pack", "--pack-destination", scratch], options);
  execFileSync("npx", ["pnpm", "--filter", "./packages/*", "pack", "--pack-destination", scratch], options);
  provide("scratch", scratch);
  return () => rmSync(scratch, { recursive: true, force: true });
}
