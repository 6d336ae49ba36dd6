import { check } from "./format.js";
import type { Input } from "./input.js";

// The forms besides the listpack in which Redis stores small collections. They are read here, and never written.

const END = 0xff;
/** This byte says that the length is in the next four bytes. */
const LONG_LENGTH = 0xfe;

const ZIPLIST_FAULT = "a ziplist is damaged";
const ZIPLIST_COUNT_UNKNOWN = 0xffff;
const ZIPLIST_INTEGER_WIDTHS = new Map([
  [0xfe, 1],
  [0xc0, 2],
  [0xf0, 3],
  [0xd0, 4],
  [0xe0, 8],
]);
/** This tag and the twelve after it stand for 0 to 12. */
const ZIPLIST_ZERO = 0xf1;

const lengthFrom = (blob: Input, first: number) => (first === LONG_LENGTH ? blob.unsigned(4) : first);

function readZiplistElement(blob: Input): string {
  const tag = blob.byte();
  // Text has its length in front, in the same form as everywhere else in RDB.
  if (tag <= 0x80) return blob.text(blob.length(tag));
  const width = ZIPLIST_INTEGER_WIDTHS.get(tag);
  if (width !== undefined) return String(blob.signed(width));
  check(tag >= ZIPLIST_ZERO && tag !== END, ZIPLIST_FAULT);
  return String(tag - ZIPLIST_ZERO);
}

export function* readZiplist(blob: Input): Generator<string> {
  check(blob.unsigned(4) === blob.buffer.length, ZIPLIST_FAULT);
  const statedLastStart = blob.unsigned(4);
  const statedCount = blob.unsigned(2);
  let lastStart = blob.at;
  let count = 0;
  for (let first = blob.byte(); first !== END; first = blob.byte(), count++) {
    const start = blob.at - 1;
    check(lengthFrom(blob, first) === start - lastStart, ZIPLIST_FAULT);
    lastStart = start;
    yield readZiplistElement(blob);
  }
  check(blob.remaining === 0 && lastStart === statedLastStart, ZIPLIST_FAULT);
  check(statedCount === count || statedCount === ZIPLIST_COUNT_UNKNOWN, ZIPLIST_FAULT);
}

export function* readZipmap(blob: Input): Generator<string> {
  const statedCount = blob.byte();
  let count = 0;
  for (let first = blob.byte(); first !== END; first = blob.byte(), count++) {
    yield blob.text(lengthFrom(blob, first));
    const valueLength = lengthFrom(blob, blob.byte());
    const spareBytes = blob.byte();
    yield blob.text(valueLength);
    blob.skip(spareBytes);
  }
  check(blob.remaining === 0 && (statedCount === count || statedCount === LONG_LENGTH), "a zipmap is damaged");
}

export function* readIntset(blob: Input): Generator<string> {
  const width = blob.unsigned(4);
  const count = blob.unsigned(4);
  check([2, 4, 8].includes(width) && blob.remaining === count * width, "an intset is damaged");
  while (blob.remaining > 0) yield String(blob.signed(width));
}
