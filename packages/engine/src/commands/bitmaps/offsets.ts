import { err } from "../../base/protocol/errors.js";
import { byteOf } from "../../base/text/bits.js";
import type { Client } from "../../lane/dispatch/client.js";
import { integerArg } from "../arguments.js";

const BAD_OFFSET = err("bit offset is not an integer or out of range");

/** A bit offset, given in units of `unitBits`. */
export function bitOffsetArg({ lane, role }: Client, text: string, unitBits = 1): number {
  const offset = integerArg(text, BAD_OFFSET) * unitBits;
  if (offset < 0 || (byteOf(offset) >= lane.settings.values["proto-max-bulk-len"] && role !== "replay"))
    throw BAD_OFFSET;
  return offset;
}
