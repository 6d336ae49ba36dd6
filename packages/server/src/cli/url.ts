import { once } from "node:events";
import { connect } from "node:net";
import { isAlive, LOOPBACK, type Notice, readNotice, urlOf } from "../open/notice.js";
import { OperatorError } from "../operator-error.js";
import { URL_USAGE } from "./help.js";

/** A process that has been killed looks alive until it is reaped, but its ports are closed at once. */
async function isServing({ pid, doorPort }: Notice): Promise<boolean> {
  if (doorPort === undefined || !isAlive(pid)) return false;
  const socket = connect(doorPort, LOOPBACK);
  const [{ status }] = await Promise.allSettled([once(socket, "connect")]);
  socket.destroy();
  return status === "fulfilled";
}

/** Takes the arguments after `url`. */
export async function urlIn(args: readonly string[]): Promise<string> {
  const [dir] = args;
  if (args.length !== 1 || dir.startsWith("-")) throw new OperatorError(`Usage: ${URL_USAGE}`);
  const notice = readNotice(dir);
  if (notice !== undefined && (await isServing(notice))) return urlOf(notice);
  throw new OperatorError(`No program has ${dir} open`);
}
