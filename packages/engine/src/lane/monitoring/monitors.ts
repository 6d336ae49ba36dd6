import { type Connection, unixPathOf } from "../../base/protocol/connection.js";
import { type Reply, Status } from "../../base/protocol/reply.js";
import { quoteWord } from "../../base/text/words.js";
import { type Command, FLAG } from "../table/command.js";
import { countOfWrites } from "./halfway.js";
import { LOGGED_MAX, loggedWords } from "./redaction.js";

/** A client that has sent MONITOR. */
interface Monitor {
  isMonitor: boolean;
  push(message: Reply, bytes: number): void;
}

/** Where a command came from. */
interface Origin {
  readonly role: string;
  readonly connection: Connection;
  readonly dbIndex: number;
}

function senderOf({ role, connection }: Origin): string {
  if (role === "script") return "lua";
  const path = unixPathOf(connection);
  return path === undefined ? connection.address : `unix:${path}`;
}

/** The clients that have sent MONITOR. */
export class Monitors {
  /** Whether any client is monitoring. While none is, the lane need not show its commands. */
  isActive = false;
  private readonly clients = new Set<Monitor>();

  constructor(
    private readonly time: { readonly preciseNowMs: number },
    private readonly isLoading: () => boolean,
  ) {}

  add(client: Monitor): void {
    this.clients.add(client);
    client.isMonitor = true;
    this.isActive = true;
  }

  delete(client: Monitor): void {
    this.clients.delete(client);
    client.isMonitor = false;
    this.isActive = this.clients.size > 0;
  }

  /** A script is shown before the commands that it calls. */
  showBefore(client: Origin, command: Command, args: readonly string[]): void {
    if (command.has(FLAG.skip_monitor) && command.spec.group === "scripting") this.show(client, command, args);
  }

  showAfter(client: Origin, command: Command, args: readonly string[]): void {
    if (!command.has(FLAG.skip_monitor | FLAG.admin)) this.show(client, command, args);
  }

  /** Marks that the commands just shown were undone. The line looks like a command's, so that any parser reads it. */
  showRollback(client: Origin, what: "transaction" | "script" | "function" | "command", writeCount: number): void {
    if (this.isActive && !this.isLoading())
      this.send(client, ["ROLLBACK", what, `${countOfWrites(writeCount)} undone`]);
  }

  private show(client: Origin, command: Command, args: readonly string[]): void {
    if (!this.isLoading()) this.send(client, loggedWords(command, args, LOGGED_MAX));
  }

  private send(client: Origin, words: readonly string[]): void {
    const origin = `${(this.time.preciseNowMs / 1000).toFixed(6)} [${client.dbIndex} ${senderOf(client)}]`;
    const line = new Status(`${origin} ${words.map(quoteWord).join(" ")}`);
    for (const monitor of this.clients) monitor.push(line, line.text.length);
  }
}
