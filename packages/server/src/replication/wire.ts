import { GrowingWriter } from "@onelane/engine/border";

/** The length of the random text that ends an RDB whose size is not known beforehand. */
export const END_MARK_BYTES = 40;

/** The RDB field that says which database the stream after it starts in. */
export const STREAM_DB_FIELD = "repl-stream-db";

/** The capability that an Onelane replica announces. It never skips an unknown command, so it may be sent any. */
export const ONELANE_CAPABILITY = "onelane";

export const KEEP_ALIVE = Buffer.from("\n");

/** A timer that is set for longer fires at once. */
export const TIMER_MS_MAX = 2 ** 31 - 1;

const writer = new GrowingWriter();

export function encodeCommand(name: string, args: readonly (string | number)[] = []): Buffer {
  writer.writeCommand(name, args.map(String));
  return writer.take();
}

export const secondsSince = (thenMs: number) => Math.floor((performance.now() - thenMs) / 1000);
