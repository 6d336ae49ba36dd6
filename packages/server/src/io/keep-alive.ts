import type { Socket } from "node:net";

const PROBES = 3;

type SetKeepAlive = (isOn: boolean, idleMs: number, intervalMs: number, probes: number) => unknown;

/**
 * As in Redis, a silent peer is probed after `seconds`, and dropped once it has missed three probes in as long again.
 * Node 22 and earlier, Bun and Deno ignore the last two arguments, and use their own pace.
 */
export function keepAlive(socket: Socket, seconds: number): void {
  const intervalSeconds = Math.max(Math.floor(seconds / PROBES), 1);
  (socket.setKeepAlive as SetKeepAlive)(true, 1000 * seconds, 1000 * intervalSeconds, PROBES);
}
