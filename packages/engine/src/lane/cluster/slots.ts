import type { Command } from "../table/command.js";

export const SLOT_COUNT = 16384;
/** These stand in for the slot of a request that has no keys, or that has keys in more than one slot. */
export const NO_SLOT = -1;
export const SEVERAL_SLOTS = -2;

/** CRC-16/XMODEM of each byte. */
const CRC_TABLE = Uint16Array.from({ length: 256 }, (_, byte) => {
  let crc = byte << 8;
  for (let bit = 0; bit < 8; bit++) crc = (crc << 1) ^ (crc & 0x8000 ? 0x1021 : 0);
  return crc;
});

/** Only the hash tag counts, if there is one: the text between the first `{` and the next `}`, unless that is empty. */
export function slotOfKey(key: string): number {
  const open = key.indexOf("{");
  const close = open < 0 ? -1 : key.indexOf("}", open);
  const hasTag = close > open + 1;
  let crc = 0;
  for (let at = hasTag ? open + 1 : 0, end = hasTag ? close : key.length; at < end; at++) {
    crc = ((crc << 8) & 0xffff) ^ CRC_TABLE[(crc >> 8) ^ key.charCodeAt(at)];
  }
  return crc % SLOT_COUNT;
}

export function joinSlots(first: number, second: number): number {
  if (first === NO_SLOT) return second;
  return second === NO_SLOT || second === first ? first : SEVERAL_SLOTS;
}

/** The slot that a request's keys or shard channels are in. */
export function slotOfRequest(command: Command, args: readonly string[]): number {
  const { shardChannels } = command.spec;
  if (shardChannels === "first") return slotOfKey(args[0]);
  const names = shardChannels === "all" ? args : command.findKeys(args).map(({ position }) => args[position - 1]);
  return names.reduce((slot, name) => joinSlots(slot, slotOfKey(name)), NO_SLOT);
}
