import { timingSafeEqual } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { ONELANE_VERSION } from "@onelane/engine/border";
import { type Answer, type Knock, proofOf, type Refusal, readLine, type Start, toLine } from "./messages.js";
import { LOOPBACK } from "./notice.js";
import { differingSettings } from "./settings.js";

/** Long enough for a hot reload, or for the next command of a build. */
const LINGER_MS = 3000;
const KNOCK_MS_MAX = 10_000;
/** Handles take descriptors from the same stock as the store's files. */
const CONNECTIONS_MAX = 10_000;

/**
 * Counts a server's handles. Each holds a connection, which the system closes however the handle's process ends. It emits
 * "unwanted" when the server should end.
 */
export class Door extends EventEmitter {
  private readonly server = createServer((socket) => this.greet(socket));
  private handleCount = 0;
  private hasHadHandle = false;
  private lingering: NodeJS.Timeout | undefined;

  constructor(private readonly start: Start) {
    super();
  }

  /** Resolves to the port. */
  async open(): Promise<number> {
    this.server.maxConnections = CONNECTIONS_MAX;
    await once(this.server.listen(0, LOOPBACK), "listening");
    this.server.on("error", () => {});
    this.linger();
    return (this.server.address() as AddressInfo).port;
  }

  /** Handles that are in stay connected until the process ends, which is when the store is free for another. */
  close(): void {
    clearTimeout(this.lingering);
    if (this.server.listening) this.server.close();
  }

  private linger(): void {
    if (this.server.listening) this.lingering = setTimeout(() => this.emit("unwanted"), LINGER_MS);
  }

  private async greet(socket: Socket): Promise<void> {
    const timer = setTimeout(() => socket.destroy(), KNOCK_MS_MAX);
    const knock = await readLine<Knock>(socket);
    clearTimeout(timer);
    const [ours, theirs] = [proofOf(this.start.access), String(knock?.proof)].map((proof) => Buffer.from(proof));
    const isTrusted = ours.length === theirs.length && timingSafeEqual(ours, theirs);
    if (knock === undefined || !isTrusted || socket.destroyed || !this.server.listening) return void socket.destroy();
    if (this.shouldMakeWay(knock)) {
      this.emit("unwanted");
      return void socket.destroy();
    }
    const refusal = knock.isReturning ? undefined : this.conflictWith(knock);
    if (refusal !== undefined) return void socket.end(toLine({ refusal } satisfies Answer));
    clearTimeout(this.lingering);
    this.handleCount++;
    this.hasHadHandle = true;
    socket.on("close", () => --this.handleCount === 0 && this.linger());
    socket.write(toLine({ settings: this.start.settings } satisfies Answer));
  }

  /** A server that only lingers is replaced if the app has been upgraded meanwhile, or its settings edited. */
  private shouldMakeWay(knock: Knock): boolean {
    if (this.handleCount > 0 || !this.hasHadHandle) return false;
    return this.conflictWith(knock) !== undefined || differingSettings(this.start.settings, knock.settings).length > 0;
  }

  private conflictWith({ version, settings }: Knock): Refusal | undefined {
    const server = `The server of ${this.start.dir}, process ${process.pid},`;
    const wayOut = "Stop the programs that have it open, and try again";
    if (version !== ONELANE_VERSION)
      return { code: "other-release", message: `${server} is Onelane ${ONELANE_VERSION}, not ${version}. ${wayOut}` };
    const others = differingSettings(settings, this.start.settings).join(", ");
    if (others === "") return undefined;
    const message = `${server} was started with ${others}. Give every call of open the same settings. ${wayOut}`;
    return { code: "other-settings", message };
  }
}
