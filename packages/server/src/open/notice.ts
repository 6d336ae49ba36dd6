// The file in which a folder's server says where it is. It outlasts the server, so that the next one has the same URL.
import { chmodSync, existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { OWNER_ONLY } from "@onelane/persist/internal";
import { OperatorError } from "../operator-error.js";

const NOTICE_FILE = "open.json";
export const LOOPBACK = "127.0.0.1";
/** The file always has this size, so that it can be written over on a full disk. */
const NOTICE_BYTES = 512;

/** What clients need to reach a server. */
export interface Access {
  readonly port: number;
  readonly password: string;
}

export interface Notice extends Access {
  /** Tells this folder from a copy of it, whose notice would lead to the original's server. */
  readonly folderId: string;
  /** Where handles connect. These two are absent once the server has ended for lack of handles. */
  readonly doorPort?: number;
  readonly pid?: number;
  /** The process of a server that is stopping. It may have the port for a while yet. */
  readonly stoppingPid?: number;
}

export const urlOf = ({ port, password }: Access) => `redis://default:${password}@${LOOPBACK}:${port}`;

export function folderIdOf(dir: string): string {
  const { dev, ino } = statSync(dir, { bigint: true });
  return `${dev}:${ino}`;
}

export function isAlive(pid: number | undefined): boolean {
  try {
    return pid !== undefined && pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

/** Returns undefined if the file is missing, is being written, or has come with a copy of another folder. */
export function readNotice(dir: string): Notice | undefined {
  try {
    const notice: Notice = JSON.parse(readFileSync(join(dir, NOTICE_FILE), "utf8"));
    const isSound = Number.isInteger(notice.port) && /^[\w-]{32,}$/.test(notice.password);
    return isSound && notice.folderId === folderIdOf(dir) ? notice : undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EACCES") return undefined;
    throw new OperatorError(`${dir} belongs to another user. Run all the programs that open it as the same user`);
  }
}

/** Only the owner of the store may call this. */
export function writeNotice(dir: string, notice: Notice): void {
  const path = join(dir, NOTICE_FILE);
  const isOld = existsSync(path);
  if (isOld && (statSync(path).mode & 0o077) !== 0) chmodSync(path, OWNER_ONLY);
  const isReusable = isOld && statSync(path).size === NOTICE_BYTES;
  writeFileSync(path, `${JSON.stringify(notice).padEnd(NOTICE_BYTES - 1)}\n`, {
    flag: isReusable ? "r+" : "w",
    mode: OWNER_ONLY,
  });
}
