// What a handle and a server's process say to each other. Each message is one line of JSON.
import { createHash } from "node:crypto";
import type { Readable } from "node:stream";
import type { THREAD_SCRIPTS } from "../supervisor/scripts.js";
import type { Access } from "./notice.js";
import type { PlainSettings } from "./settings.js";

const LINE_BYTES_MAX = 1024 * 1024;

/** What the process is started with. It comes on standard input, so that the password is on no command line. */
export interface Start {
  readonly dir: string;
  readonly settings: PlainSettings;
  /** Port 0 asks for any free port. */
  readonly access: Access;
  readonly scripts: typeof THREAD_SCRIPTS;
}

export interface Refusal {
  readonly code: string;
  readonly message: string;
}

/** The process's one line on standard output. */
export interface Started {
  readonly refusal?: Refusal;
}

/** A handle's first line. Releases must be able to read each other's, so these two keep their fields. */
export interface Knock {
  readonly proof: string;
  readonly version: string;
  readonly settings: PlainSettings;
  /** Set by a handle whose server has died. It would gain nothing from being refused. */
  readonly isReturning: boolean;
}

export interface Answer {
  readonly refusal?: Refusal;
  /** Those that the server was started with. Any handle may have to start it again. */
  readonly settings?: PlainSettings;
}

/** Shows that the sender can read the notice. The password itself is not sent, as the port may be a stranger's by now. */
export const proofOf = ({ password }: Access) => createHash("sha256").update(`handle ${password}`).digest("hex");

export const toLine = (message: Started | Knock | Answer) => `${JSON.stringify(message)}\n`;

/** Resolves to undefined if the stream ends first, or brings anything but a line of JSON. */
export function readLine<Message>(stream: Readable): Promise<Message | undefined> {
  return new Promise((resolve) => {
    let text = "";
    function take(piece: string): void {
      text += piece;
      if (!piece.includes("\n") && text.length < LINE_BYTES_MAX) return;
      stream.off("data", take);
      try {
        resolve(JSON.parse(text) ?? undefined);
      } catch {
        resolve(undefined);
      }
    }
    stream.setEncoding("utf8").on("data", take);
    for (const event of ["error", "close"]) stream.on(event, () => resolve(undefined));
  });
}
