// What the race finder needs to know of a request before it runs.
import type { FrameSink } from "../../../base/protocol/framer.js";
import { Framer } from "../../../base/protocol/framer.js";
import { parseRequests, type Request } from "../../../base/protocol/requests.js";
import { STRING_BYTES_MAX } from "../../../base/text/bytes.js";
import { type EngineCore, FLAG, setsUpConnection } from "../../../border/index.js";

/** Splits a client's bytes into requests. The clients that we connect write nothing malformed. */
export function requestReader(onRequest: (request: Request) => void): (bytes: Buffer) => void {
  let pieces: Buffer[] = [];
  const sink: FrameSink = {
    fragment: (bytes, start, end) => void pieces.push(Buffer.from(bytes.subarray(start, end))),
    requests(bytes, start, end) {
      const whole = Buffer.concat([...pieces, bytes.subarray(start, end)]);
      pieces = [];
      for (let request = parseRequests(whole, 0, whole.length); request; request = request.next)
        onRequest({ ...request, next: undefined });
    },
    protocolError() {},
    trustWanted() {},
  };
  const framer = new Framer(sink, { bulkBytesMax: STRING_BYTES_MAX });
  framer.trust();
  return (bytes) => framer.feed(bytes);
}

/** Whether it is one of the commands with which a client starts, and that affect no other client. */
export function isSetUp({ commands }: EngineCore, { name, args }: Request): boolean {
  const command = commands.find(name, args);
  // node-redis and ioredis ask for a subcommand that we lack.
  if (command === undefined) return /^client$/i.test(name);
  return (
    setsUpConnection(command) &&
    !/^(client\|(kill|pause|unblock|unpause|list)|quit)/.test(command.name) &&
    !args.some((arg) => /^bcast$/i.test(arg))
  );
}

/** Whether it only serves to load a script. That happens in the first order alone, so it must not be a step. */
export function loadsScript({ testing }: EngineCore, { name, args: [first = ""] }: Request): boolean {
  return /^evalsha/i.test(name) ? !testing.hasScript(first) : /^script$/i.test(name) && /^(load|exists)$/i.test(first);
}

export function keysOf({ commands }: EngineCore, { name, args }: Request): string[] {
  return (
    commands
      .find(name, args)
      ?.findKeys(args)
      .map(({ position }) => args[position - 1]) ?? []
  );
}

/** The same for each try of a loop. Writes and scripts count by their keys, since a token or time often varies. */
export function pollOf(core: EngineCore, request: Request): string | undefined {
  const { name, args } = request;
  const command = core.commands.find(name, args);
  // Publishing changes no data, but other clients see it.
  if (command?.spec.group === "pubsub") return undefined;
  if (command?.spec.group === "scripting") return JSON.stringify(keysOf(core, request));
  return JSON.stringify([name, ...(command?.has(FLAG.write) ? keysOf(core, request) : args)]);
}
