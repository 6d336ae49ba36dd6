import {
  closeSync,
  fchmodSync,
  fsyncSync,
  openSync,
  readFileSync,
  realpathSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { removeFile, renameFileSync } from "@onelane/persist/internal";
import { OperatorError } from "../operator-error.js";

const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;
const LINE_END = /\r\n?|\n/;

/** The words of one line or flag, as byte strings, and where they were found. */
export interface Directive {
  readonly words: readonly string[];
  /** "file:line", or the flag. */
  readonly origin: string;
}

/** The message must not repeat a value, which may be a password. */
export const faultAt = ({ origin }: Pick<Directive, "origin">, message: string) =>
  new OperatorError(`${origin}: ${message}`);

export const isBlankOrComment = (line: string) => /^[ \t\v\f]*(?:#|$)/.test(line);

/** A file's lines as byte strings, and the line end that it uses. Descriptor 0 is standard input. */
export function readLines(path: string | 0): { lines: string[]; lineEnd: string } {
  let text: string;
  try {
    text = readFileSync(path, "latin1").replace(BYTE_ORDER_MARK, "");
  } catch (error) {
    throw new OperatorError(`Cannot read ${path}: ${(error as Error).message}`);
  }
  if (text.includes("\0")) throw new OperatorError(`${path} holds zero bytes, as UTF-16 does. Save it as UTF-8`);
  const lines = text.split(LINE_END);
  return { lines: lines.at(-1) === "" ? lines.slice(0, -1) : lines, lineEnd: LINE_END.exec(text)?.[0] ?? "\n" };
}

function withOpen(path: string, flags: string, use: (descriptor: number) => void): void {
  const descriptor = openSync(path, flags, 0o600);
  try {
    use(descriptor);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Replaces a file so that a crash leaves the old or the new one whole. Its permissions, and any link to it, stay. */
export function replaceLines(path: string, lines: readonly string[], lineEnd = "\n"): void {
  const old = statSync(path, { throwIfNoEntry: false });
  const target = old === undefined ? path : realpathSync(path);
  const draft = `${target}.${process.pid}.tmp`;
  try {
    withOpen(draft, "w", (descriptor) => {
      if (old !== undefined) fchmodSync(descriptor, old.mode);
      writeFileSync(descriptor, lines.map((line) => line + lineEnd).join(""), "latin1");
    });
    renameFileSync(draft, target);
  } finally {
    removeFile(draft);
  }
  if (process.platform !== "win32") withOpen(dirname(target), "r", () => {});
}
