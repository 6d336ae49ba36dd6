// What the file system that holds a store is like.
import { existsSync, readFileSync, realpathSync, statfsSync, statSync } from "node:fs";
import { dirname } from "node:path";

/** Linux's numbers for file systems whose files another kernel may have open too. */
const REMOTE_TYPES = new Set([
  0x6969, // NFS
  0x517b, // SMB
  0xff534d42, // CIFS
  0xfe534d42, // SMB 2
  0x01021997, // 9P, as under WSL
  0x6a656a63, // Docker Desktop's bind mounts
  0x786f4256, // VirtualBox's shared folders
  0x00c36400, // Ceph
  0x0bd00bd0, // Lustre
  0x47504653, // GPFS
  0x5346414f, // AFS
  0x6b414653, // kAFS
]);

/** FUSE serves virtiofs and sshfs, but also local disks of exFAT or NTFS, and containers that run without root. */
const FUSE_TYPE = 0x65735546;
const LOCAL_FUSE = / - (?:fuseblk|fuse\.fuse-overlayfs)\b/;
/** Root may use what a file system keeps from other users, except for this many blocks on ext4. */
const UNUSABLE_BLOCKS = 4096;
const MOUNTS = "/proc/self/mountinfo";
const IS_ROOT = process.getuid?.() === 0;

/** With less than this free, SQLite's side files and the AOF cannot be made. */
const OPENING_BYTES = 128 * 1024;

/** The nearest folder above the file that exists. */
function folderOf(path: string): string {
  const folder = dirname(path);
  return existsSync(folder) || folder === path ? folder : folderOf(folder);
}

export const spaceAround = (path: string) => spaceIn(dirname(path));

/** A file system that does not know its size counts as endless. */
function spaceIn(folder: string): { freeBytes: number; totalBytes: number } {
  const { bsize, blocks, bavail, bfree } = statfsSync(folder);
  if (!(bsize * blocks > 0)) return { freeBytes: Infinity, totalBytes: Infinity };
  return { freeBytes: bsize * Math.max(bavail, IS_ROOT ? bfree - UNUSABLE_BLOCKS : 0), totalBytes: bsize * blocks };
}

export const isFull = (path: string) => spaceIn(folderOf(path)).freeBytes < OPENING_BYTES;

/**
 * Whether the file is in a network folder, or one that a virtual machine shares with the real one. Memory that is mapped
 * from a file there is not shared with the other side, and locks may not be seen by it.
 */
export function isRemote(path: string): boolean {
  const folder = folderOf(path);
  // This also turns the letter of a mapped drive into the name of its share.
  if (process.platform === "win32") return realpathSync.native(folder).startsWith("\\\\");
  if (process.platform !== "linux") return false;
  const type = statfsSync(folder).type >>> 0;
  return type === FUSE_TYPE ? !LOCAL_FUSE.test(mountOf(folder) ?? "") : REMOTE_TYPES.has(type);
}

/** Linux's line for the mount that holds the folder. Its third word is the device's two numbers. */
function mountOf(folder: string): string | undefined {
  const { dev } = statSync(folder);
  const device = `${(dev >>> 8) & 0xfff}:${(dev & 0xff) | ((dev >>> 20) << 8)}`;
  const mounts = existsSync(MOUNTS) ? readFileSync(MOUNTS, "latin1").split("\n") : [];
  return mounts.find((line) => line.split(" ")[2] === device);
}
