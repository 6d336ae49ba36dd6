import { unixPathOf } from "../../base/protocol/connection.js";
import type { Client } from "./client.js";

function flagLetters(client: Client): string {
  const { tracker, lane } = client;
  const flags = {
    O: client.isMonitor,
    S: client.link === "replica",
    M: client.link === "master",
    P: client.subscriptions !== undefined,
    x: client.transaction !== undefined || client.isInExec || client.connection.queuedCommands !== undefined,
    b: client.isWaiting,
    t: tracker !== undefined,
    R: tracker?.isRedirectBroken,
    B: tracker?.mode === "bcast",
    d: lane.watches.hasSeenChange(client),
    c: client.isClosing,
    U: unixPathOf(client.connection) !== undefined,
    e: !client.isEvictable,
    T: !client.touchesKeys,
  };
  return Object.entries(flags).reduce((letters, [letter, isSet]) => (isSet ? letters + letter : letters), "") || "N";
}

/**
 * Returns a client's line in CLIENT LIST. Libraries expect every field that Redis has, so we show 0 for buffers that
 * Onelane lacks, and -1 for the file descriptor, which only an I/O thread knows.
 */
export function clientLine(client: Client): string {
  const { connection, subscriptions, transaction, traffic, lane } = client;
  const secondsSince = (thenMs: number) => Math.max(0, Math.floor((lane.nowMs - thenMs) / 1000));
  const fields = {
    id: client.id,
    addr: connection.address,
    laddr: connection.localAddress,
    fd: -1,
    name: client.name,
    age: secondsSince(client.connectedAtMs),
    idle: secondsSince(client.lastActiveAtMs),
    flags: flagLetters(client),
    db: client.db.index,
    sub: subscriptions?.channel.size ?? 0,
    psub: subscriptions?.pattern.size ?? 0,
    ssub: subscriptions?.shard.size ?? 0,
    multi: transaction?.queue.length ?? connection.queuedCommands ?? -1,
    watch: lane.watches.countFor(client),
    qbuf: connection.inputBytes,
    "qbuf-free": 0,
    "argv-mem": 0,
    "multi-mem": transaction?.bytes ?? 0,
    rbs: 0,
    rbp: 0,
    obl: 0,
    oll: 0,
    omem: connection.outputBytes,
    "omem-shared": 0,
    "omem-unshared": connection.outputBytes,
    "tot-mem": client.heldBytes,
    events: "r",
    cmd: client.lastCommand?.name ?? "NULL",
    user: client.user.name,
    redir: client.tracker?.redirectId ?? -1,
    resp: client.protocol,
    "lib-name": client.libraryName,
    "lib-ver": client.libraryVersion,
    "io-thread": 0,
    "tot-net-in": traffic.inputBytes,
    "tot-net-out": traffic.outputBytes,
    "tot-cmds": client.commandCount,
    "read-events": traffic.reads,
    "avg-pipeline-len-sum": traffic.requests,
    "avg-pipeline-len-cnt": traffic.turns,
    // Go's clients reject a flag letter that they do not know, so this is a field. Other lines stay exactly as Redis's.
    ...((transaction?.isAtomic ?? client.isAtomic) && { atomic: 1 }),
  };
  const pairs = Object.entries(fields).map((pair) => pair.join("="));
  return `${pairs.join(" ")}\n`;
}
