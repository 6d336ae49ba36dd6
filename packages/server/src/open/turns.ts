// Lets one of many callers start the server, while the others wait. This only saves work. If two start one, the store's
// own lock lets one through.
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { OWNER_ONLY, removeFile } from "@onelane/persist/internal";
import { isAlive } from "./notice.js";

const TURN_FILE = "open.starting";
const TURN_MS_MAX = 10_000;

function isTaken(path: string): boolean {
  const pid = readFileSync(path, "utf8");
  return Math.abs(Date.now() - statSync(path).mtimeMs) < TURN_MS_MAX && (pid === "" || isAlive(Number(pid)));
}

/** Returns the function that ends the turn, or undefined if it is another caller's. */
export function takeTurn(dir: string): (() => void) | undefined {
  const path = join(dir, TURN_FILE);
  try {
    writeFileSync(path, String(process.pid), { flag: "wx", mode: OWNER_ONLY });
  } catch (error) {
    // On a full disk or in a read-only folder, everyone goes ahead.
    if ((error as NodeJS.ErrnoException).code === "EEXIST" && isWorthWaiting(path)) return undefined;
  }
  return () => {
    try {
      removeFile(path);
    } catch {
      // The turn runs out by itself.
    }
  };
}

/** Clears a turn whose caller has died. */
function isWorthWaiting(path: string): boolean {
  try {
    if (!isTaken(path)) removeFile(path);
    return true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ENOENT";
  }
}
