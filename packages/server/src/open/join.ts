// Finds a folder's server, or starts it.
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { Socket } from "node:net";
import { hostname } from "node:os";
import { join } from "node:path";
import timers from "node:timers/promises";
import { allowTarget, ONELANE_VERSION } from "@onelane/engine/border";
import { ownerIn, STORE_FILE_NAME, withOwner } from "@onelane/persist/internal";
import { OperatorError, withoutFlagAdvice } from "../operator-error.js";
import { launch } from "./launch.js";
import { type Answer, proofOf, type Refusal, readLine, toLine } from "./messages.js";
import { type Access, isAlive, LOOPBACK, type Notice, readNotice, urlOf } from "./notice.js";
import type { PlainSettings } from "./settings.js";
import { takeTurn } from "./turns.js";

/** Taken now, before a test can put a fake in its place. */
const sleep = timers.setTimeout;

const LOOK_EVERY_MS = 20;
const ANSWER_MS_MAX = 5000;
/** A failure that may pass, such as a port that is still taken, is tried this often, with a pause that doubles. */
const TRIES_MAX = 5;
/** A running app has more to lose from giving up than a new caller has. This is about half a minute. */
const RETURNING_TRIES_MAX = 8;
const PAUSE_MS = 200;
/** The longest wait for a server that has the store, and neither lets us in nor ends. It may be loading or stopping. */
const OWNER_MS_MAX = 120_000;
/** A process that has ended looks alive until it is reaped, which may be never in a container. Only the store can tell. */
const OWNER_RECHECK_MS = 1000;
const PASSWORD_BYTES = 24;

/** A connection to a server's door. It closes when the server's process has ended. */
export interface Membership {
  readonly socket: Socket;
  readonly access: Access;
  readonly settings: PlainSettings;
}

export interface Wish {
  readonly dir: string;
  readonly settings: PlainSettings;
  /** That of a handle whose server has died. Its clients know no other. */
  readonly access?: Access;
  /** How long to leave the start to others. */
  readonly delayMs?: number;
  isWanted(): boolean;
}

const errorOf = ({ message, code }: Refusal) => withOwner(new OperatorError(withoutFlagAdvice(message), code));
const nowMs = () => process.uptime() * 1000;

async function knock(notice: Notice | undefined, { settings, access }: Wish): Promise<Membership | undefined> {
  if (notice?.doorPort === undefined || !isAlive(notice.pid)) return undefined;
  const socket = new Socket().setTimeout(ANSWER_MS_MAX, () => socket.destroy());
  const answering = readLine<Answer>(socket);
  const isReturning = access !== undefined;
  if (isReturning) socket.unref();
  socket
    .connect(notice.doorPort, LOOPBACK)
    .write(toLine({ proof: proofOf(notice), version: ONELANE_VERSION, settings, isReturning }));
  const answer = await answering;
  if (answer?.settings !== undefined)
    return { socket: socket.setTimeout(0).unref(), access: notice, settings: answer.settings };
  socket.destroy();
  if (answer?.refusal !== undefined) throw Object.assign(errorOf(answer.refusal), { pid: notice.pid });
  return undefined;
}

/** Whether the store is held by a server of `open` on this machine, which will either let us in or end. */
function openedBy({ code, message }: Refusal): number | undefined {
  const owner = code === "in-use" ? ownerIn(message) : undefined;
  return owner?.isOpened && owner.host === hostname() ? owner.pid : undefined;
}

/** One caller's attempt to become a member. */
class Joining {
  private failureCount = 0;
  private needsNewPort = false;
  private owner: { readonly pid: number; readonly seenMs: number } | undefined;
  private readonly beganMs = nowMs();

  constructor(private readonly wish: Wish) {}

  async run(): Promise<Membership | undefined> {
    const { wish } = this;
    while (wish.isWanted()) {
      const notice = readNotice(wish.dir);
      const membership = await knock(notice, wish);
      if (membership !== undefined) return this.check(membership);
      if (this.isRemoved(notice)) throw new OperatorError(`The folder ${wish.dir} has been removed`, "removed");
      // After a crash, the handles that are left go first, so that the server gets its settings back.
      const delayMs = wish.delayMs ?? (notice?.pid === undefined ? 0 : PAUSE_MS);
      const waits = nowMs() - this.beganMs < delayMs || this.awaitsOwner();
      const endTurn = waits ? undefined : takeTurn(wish.dir);
      if (endTurn === undefined) await this.pause(LOOK_EVERY_MS);
      else await this.start(notice).finally(endTurn);
    }
    return undefined;
  }

  /** A returning handle must not make a removed folder again, or serve an empty store under the old URL. */
  private isRemoved(notice: Notice | undefined): boolean {
    const { dir, access } = this.wish;
    return access === undefined ? !existsSync(dir) : notice === undefined && !existsSync(join(dir, STORE_FILE_NAME));
  }

  private check(membership: Membership): Membership {
    const { access, dir } = this.wish;
    if (access === undefined || urlOf(access) === urlOf(membership.access)) {
      allowTarget({ host: LOOPBACK, port: membership.access.port });
      return membership;
    }
    membership.socket.destroy();
    throw new OperatorError(`The server of ${dir} has been started again at another URL. Call open again`, "moved");
  }

  private awaitsOwner(): boolean {
    const { owner } = this;
    return owner !== undefined && isAlive(owner.pid) && nowMs() - owner.seenMs < OWNER_RECHECK_MS;
  }

  private async start(notice: Notice | undefined): Promise<void> {
    const { dir, settings, access: known } = this.wish;
    // Someone else may have finished a start since we last looked.
    if (readNotice(dir)?.pid !== notice?.pid) return;
    const { port = 0, password = randomBytes(PASSWORD_BYTES).toString("base64url") } = known ?? notice ?? {};
    const wasStopping = notice?.stoppingPid !== undefined && isAlive(notice.stoppingPid);
    const refusal = await launch(
      { dir, settings, access: { port: this.needsNewPort ? 0 : port, password } },
      known === undefined,
    );
    if (refusal !== undefined) await this.cope(refusal, notice, wasStopping);
  }

  /** Throws unless it is worth trying again. */
  private async cope(refusal: Refusal, notice: Notice | undefined, wasStopping: boolean): Promise<void> {
    const isReturning = this.wish.access !== undefined;
    const isPortTaken = refusal.code === "address-in-use";
    // A server listens before it opens the store, so the port is the first sign of one that is still stopping.
    const pid = isPortTaken && !isReturning ? (notice?.pid ?? notice?.stoppingPid) : openedBy(refusal);
    if (pid !== undefined && isAlive(pid) && nowMs() - this.beganMs < OWNER_MS_MAX) {
      this.owner = { pid, seenMs: nowMs() };
      this.needsNewPort = false;
      return;
    }
    const isLast = ++this.failureCount >= (isReturning ? RETURNING_TRIES_MAX : TRIES_MAX);
    // After a crash, handles may be waiting at the old port, and a server that is stopping will free it. So then it is
    // given up only if it stays taken.
    const isPortLost = isLast || (notice?.pid === undefined && !wasStopping);
    if (isPortTaken && !isReturning && !this.needsNewPort && isPortLost) {
      this.needsNewPort = true;
      return;
    }
    const mayPass = isReturning || isPortTaken || pid !== undefined || refusal.code === "unavailable";
    if (isLast || !mayPass) throw errorOf(refusal);
    await this.pause(PAUSE_MS * 2 ** (this.failureCount - 1));
  }

  /** A handle keeps no process alive, but a call of `open` that has yet to return does. */
  private pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { ref: this.wish.access === undefined });
  }
}

/** Resolves to undefined if the server is no longer wanted. */
export const joinServer = (wish: Wish) => new Joining(wish).run();
