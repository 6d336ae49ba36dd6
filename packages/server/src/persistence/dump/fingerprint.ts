import { createHash } from "node:crypto";
import { open } from "node:fs/promises";

const END_BYTES = 4096;

/** A file's size, and its first and last bytes. */
export async function readEnds(path: string): Promise<{ size: number; head: Buffer; tail: Buffer }> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const length = Math.min(size, END_BYTES);
    const readAt = async (position: number) => (await file.read(Buffer.alloc(length), 0, length, position)).buffer;
    return { size, head: await readAt(0), tail: await readAt(size - length) };
  } finally {
    await file.close();
  }
}

/**
 * Tells files apart by their content, whatever their names and times. Their ends are enough: an RDB file ends with its
 * checksum, and an AOF only grows.
 */
export async function fingerprintOf(paths: readonly string[]): Promise<string> {
  const hash = createHash("sha256");
  for (const path of paths) {
    const { size, head, tail } = await readEnds(path);
    hash.update(`${size} `).update(head).update(tail);
  }
  return hash.digest("base64url").slice(0, 22);
}
