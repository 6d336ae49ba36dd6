import { mkdirSync, realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { checkOptions, invalidOption } from "@onelane/engine/border";
import { messageOf } from "@onelane/persist/internal";
import { OperatorError } from "../operator-error.js";
import { joinServer, type Membership } from "./join.js";
import { urlOf } from "./notice.js";
import { plainSettings } from "./settings.js";

/** A server that keeps dying soon after its start is started again later each time, so that it does not take a whole core. */
const SHORT_LIFE_S = 1;
const DELAY_STEP_MS = 50;
const DELAY_MS_MAX = 5000;

export interface OpenOptions {
  /** Settings as the binary takes them, such as `{ maxmemory: "1gb" }`. A server that is running must have the same. */
  readonly settings?: Readonly<Record<string, string | number | boolean | undefined>>;
}

/** A claim on a folder's server, which runs while any process has one. */
export interface Handle extends AsyncDisposable {
  /** For any Redis client. It holds the password, and stays the same when the server is started again. */
  readonly url: string;
  /** Resolves to the reason if the server has died and cannot be started again, or to undefined after `close`. */
  readonly stopped: Promise<Error | undefined>;
  /** Gives up the claim, as the end of the process does too. */
  close(): Promise<void>;
}

function folderAt(path: string | URL): string {
  const given = String(path).startsWith("file://") ? fileURLToPath(path) : path;
  if (typeof given !== "string" || /^(file:|$)/.test(given))
    throw invalidOption("open takes the path of a folder, or its file:// URL");
  try {
    mkdirSync(given, { recursive: true, mode: 0o700 });
    return realpathSync(given);
  } catch (error) {
    throw new OperatorError(`Cannot use ${given} as a folder: ${messageOf(error)}`);
  }
}

function handleOf(dir: string, first: Membership): Handle {
  let membership: Membership | undefined = first;
  let isWanted = true;

  async function keepServer(): Promise<undefined> {
    for (let shortLifeCount = 0; membership !== undefined; ) {
      const { socket, access, settings }: Membership = membership;
      const joinedAt = process.uptime();
      if (!isWanted) socket.destroy();
      if (!socket.closed) await new Promise((resolve) => socket.once("close", resolve));
      shortLifeCount = process.uptime() - joinedAt < SHORT_LIFE_S ? shortLifeCount + 1 : 0;
      const delayMs = Math.min(shortLifeCount * DELAY_STEP_MS, DELAY_MS_MAX);
      membership = await joinServer({ dir, settings, access, delayMs, isWanted: () => isWanted });
    }
  }

  const stopped = keepServer().catch((error: Error) => {
    if (!isWanted) return undefined;
    // The app's clients only see that their connections are refused, so someone who never awaits this is told too.
    process.emitWarning(`The server of ${dir} has stopped for good. ${error.message}`, "OnelaneWarning");
    return error;
  });
  let onClosed = () => {};
  const closed = new Promise<undefined>((resolve) => {
    onClosed = () => resolve(undefined);
  });
  async function close(): Promise<void> {
    isWanted = false;
    membership?.socket.destroy();
    onClosed();
  }
  return { url: urlOf(first.access), stopped: Promise.race([stopped, closed]), close, [Symbol.asyncDispose]: close };
}

/**
 * Gives every process that opens this folder the same server. The first call starts it, in a process of its own, and it
 * ends by itself a few seconds after the last handle has gone.
 */
export async function open(path: string | URL, options: OpenOptions = {}): Promise<Handle> {
  checkOptions(options, { settings: "object" });
  const settings = plainSettings(options.settings ?? {});
  const dir = folderAt(path);
  return handleOf(dir, (await joinServer({ dir, settings, isWanted: () => true })) as Membership);
}
