/** What a `Redis` and a `Cluster` have in common. */
interface Client {
  readonly options: { enableOfflineQueue?: boolean; readonly lazyConnect?: boolean };
  sendCommand(...args: never[]): unknown;
  once(event: string, listener: () => void): unknown;
}

/**
 * Tests expect a mock to be connected from the start, unless it is lazy. So commands are queued until the first attempt to connect
 * has ended, even with `enableOfflineQueue: false`. After that the option counts, so that an outage can be tested.
 */
export function queueFirstCommands(client: Client): void {
  if (client.options.enableOfflineQueue !== false || client.options.lazyConnect) return;
  const { sendCommand } = client;
  let isFirstAttempt = true;
  client.sendCommand = (...args) => {
    client.options.enableOfflineQueue = isFirstAttempt;
    try {
      return sendCommand.apply(client, args);
    } finally {
      client.options.enableOfflineQueue = false;
    }
  };
  for (const event of ["ready", "close", "end"]) {
    client.once(event, () => {
      isFirstAttempt = false;
    });
  }
}
