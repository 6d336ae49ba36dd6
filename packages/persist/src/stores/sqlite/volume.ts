// What the file system that holds a store is like.
import { existsSync, realpathSync, statfsSync } from "node:fs";
import { dirname } from "node:path";

/** Linux's numbers for file systems whose files another kernel may have open too. */
const REMOTE_TYPES = new Set([
  0x6969, // NFS
  0x517b, // SMB
  0xff534d42, // CIFS
  0xfe534d42, // SMB 2
  0x01021997, // 9P, as under WSL
  0x65735546, // FUSE, which includes virtiofs and sshfs
  0x6a656a63, // Docker Desktop's bind mounts
  0x786f4256, // VirtualBox's shared folders
  0x00c36400, // Ceph
  0x0bd00bd0, // Lustre
  0x47504653, // GPFS
  0x5346414f, // AFS
  0x6b414653, // kAFS
]);

/** With less than this free, SQLite's side files and the AOF cannot be made. */
const OPENING_BYTES = 128 * 1024;

/** The nearest folder above the file that exists. */
function folderOf(path: string): string {
  const folder = dirname(path);
  return existsSync(folder) || folder === path ? folder : folderOf(folder);
}

export interface Space {
  readonly freeBytes: number;
  readonly totalBytes: number;
}

/** A file system that does not know its size counts as endless. */
export function spaceAround(path: string): Space {
  const { bsize, blocks, bavail, bfree } = statfsSync(folderOf(path));
  if (!(bsize * blocks > 0)) return { freeBytes: Infinity, totalBytes: Infinity };
  return { freeBytes: bsize * (process.getuid?.() === 0 ? bfree : bavail), totalBytes: bsize * blocks };
}

export const isFull = (path: string) => spaceAround(path).freeBytes < OPENING_BYTES;

/**
 * Whether the file is in a network folder, or one that a virtual machine shares with its host. Memory that is mapped
 * from a file there is not shared with the other side, and locks may not be seen by it.
 */
export function isRemote(path: string): boolean {
  const folder = folderOf(path);
  // This also turns the letter of a mapped drive into the name of its share.
  if (process.platform === "win32") return realpathSync.native(folder).startsWith("\\\\");
  return process.platform === "linux" && REMOTE_TYPES.has(statfsSync(folder).type >>> 0);
}
