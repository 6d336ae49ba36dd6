import type { Client } from "../lane/client.js";
import { unixPathOf } from "../lane/host.js";
import { Status } from "../protocol/reply.js";
import { type Command, FLAG } from "../table/command.js";
import { quoteWord } from "../text/words.js";
import { type Abridgement, loggedWords } from "./redaction.js";

const LIMITS: Abridgement = { wordsMax: 100_000, wordBytesMax: Infinity, totalBytesMax: 2 ** 20 };

function senderOf({ role, connection }: Client): string {
  if (role === "script") return "lua";
  const path = unixPathOf(connection);
  return path === undefined ? connection.address : `unix:${path}`;
}

/** The clients that have sent MONITOR. */
export class Monitors {
  /** Whether there are any. Nothing need be shown otherwise. */
  isActive = false;
  private readonly clients = new Set<Client>();

  add(client: Client): void {
    this.clients.add(client);
    client.isMonitor = true;
    this.isActive = true;
  }

  delete(client: Client): void {
    this.clients.delete(client);
    client.isMonitor = false;
    this.isActive = this.clients.size > 0;
  }

  /** A script is shown before the commands that it calls. */
  showBefore(client: Client, command: Command, args: readonly string[]): void {
    if (command.has(FLAG.skip_monitor) && command.spec.group === "scripting") this.show(client, command, args);
  }

  showAfter(client: Client, command: Command, args: readonly string[]): void {
    if (!command.has(FLAG.skip_monitor | FLAG.admin)) this.show(client, command, args);
  }

  private show(client: Client, command: Command, args: readonly string[]): void {
    const { lane, db } = client;
    if (lane.life.state === "loading") return;
    const origin = `${(lane.preciseNowMs / 1000).toFixed(6)} [${db.index} ${senderOf(client)}]`;
    const line = new Status(`${origin} ${loggedWords(command, args, LIMITS).map(quoteWord).join(" ")}`);
    for (const monitor of this.clients) monitor.push(line, line.text.length);
  }
}
