// A disk of a given size: a tmpfs in a mount namespace of its own, which only the programs that are sent there see.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { COMMAND, temporaryDir } from "../support/server.js";

export const MAY_MOUNT = spawnSync("unshare", ["-rm", "true"]).status === 0;
if (!MAY_MOUNT) console.warn("Skipped the tests of a small disk: unshare cannot make a mount namespace");

export async function smallDisk(mib) {
  const dir = temporaryDir();
  // The namespace lasts as long as this process, which ends with its input.
  const script = `mount -t tmpfs -o size=${mib}m none "$1" && echo mounted && exec cat`;
  const holder = spawn("unshare", ["-rm", "sh", "-c", script, "sh", dir], { stdio: ["pipe", "pipe", "inherit"] });
  onTestFinished(() => void holder.stdin.end());
  await once(holder.stdout, "data");
  const enter = ["nsenter", "--target", String(holder.pid), "--user", "--mount", "--preserve-credentials"];
  function run(...words) {
    const { status, stdout, stderr } = spawnSync(enter[0], [...enter.slice(1), ...words], { encoding: "utf8" });
    return { status, output: stdout + stderr };
  }
  const filler = join(`/proc/${holder.pid}/root`, dir, "filler");
  return {
    /** The options that start a server there. */
    place: { dir, command: [...enter, ...COMMAND] },
    /** Takes all the room that is left, as another program might. */
    fill: () => spawnSync("sh", ["-c", 'cat /dev/zero >> "$1"', "sh", filler]),
    unfill: () => rmSync(filler, { force: true }),
    run,
    /** Runs this text as an ES module, in which `dir` is the disk's folder. */
    runModule: (text) =>
      run(process.execPath, "--input-type=module", "-e", `const dir = process.argv[1]; ${text}`, dir),
    runBinary: (...args) => run(...COMMAND, ...args),
  };
}
