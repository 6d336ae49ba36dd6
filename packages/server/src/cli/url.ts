import { isAlive, readNotice, urlOf } from "../open/notice.js";
import { OperatorError } from "../operator-error.js";
import { URL_USAGE } from "./help.js";

/** Takes the arguments after `url`. */
export function urlIn(args: readonly string[]): string {
  const [dir] = args;
  if (args.length !== 1 || dir.startsWith("-")) throw new OperatorError(`Usage: ${URL_USAGE}`);
  const notice = readNotice(dir);
  if (notice !== undefined && isAlive(notice.pid)) return urlOf(notice);
  throw new OperatorError(`No program has ${dir} open`);
}
