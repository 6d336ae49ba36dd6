import fc from "fast-check";
import { expect, test } from "vitest";
import { makePayload } from "../../src/data/rdb/payload.js";
import { Engine } from "../../src/index.js";
import { runs } from "../generator/sequences.js";

const hex = (text) => Buffer.from(text.replaceAll(" ", ""), "hex").toString("latin1");
const stringItem = (bytes) => `\x05${String.fromCharCode(0x40 | (bytes.length >> 8), bytes.length & 255)}${bytes}`;
/** The type's name, and then the encoding in the last ten bits. */
const record = (encoding, items) => `${hex("07 81 45e25238df912c")}${String.fromCharCode(encoding)}${items}\x00`;

function restore(bytes) {
  const session = new Engine().session();
  session.call(
    "RESTORE",
    "k",
    0,
    Buffer.from(
      makePayload(10, (output) => output.text(bytes)),
      "latin1",
    ),
  );
  return session.call("JSON.GET", "k");
}

const cbor = (text) => record(4, stringItem(hex(text)));
const SAMPLES = [
  ["text", record(3, stringItem('{"a":[1,1.0]}')), '{"a":[1,1.0]}'],
  ["text with its index", record(2, `${stringItem("[1]")}\x02\x01${stringItem("index")}${stringItem("key")}`), "[1]"],
  [
    "a tree",
    record(
      0,
      hex(
        "0220 0201 024080 050161 024040 0205 0201 0210 05c001 0208 0281ffffffffffffffff 0204 04000000000000f03f 0202 050178",
      ),
    ),
    '{"a":[null,true,-1,1.0,"x"]}',
  ],
  [
    "CBOR",
    cbor("a2 6132 87 f6 f5 20 1bffffffffffffffff f93c00 fa47c35000 fb3fb999999999999a 6131 62c3a9"),
    '{"2":[null,true,-1,18446744073709551615,1.0,100000.0,0.1],"1":"é"}',
  ],
  [
    "CBOR's packed arrays",
    cbor("86 d840 42 01ff d84d 42 feff d854 44 662e 00bc da00010000 42 9a3e d855 44 cdcccc3d d847 48 0000000000000080"),
    "[[1,255],[-2],[0.1,-1.0],[0.3],[0.1],[9223372036854775808]]",
  ],
  ["whole numbers in FP16 and BF16", cbor("82 d854 44 0070 ff7b da00010000 42 8047"), "[[8192.0,65504.0],[65536.0]]"],
];

test.each(SAMPLES)("a document that RedisJSON has saved as %s loads", (_form, bytes, text) => {
  expect(restore(bytes)).toBe(text);
});

test("a document is saved as text, which every RedisJSON since 2.0 reads", () => {
  const session = new Engine().session();
  session.call("JSON.SET", "k", "$", '{"a": 1.0}');
  expect(Buffer.from(session.callBytes("DUMP", "k")).toString("latin1", 0, 22)).toBe(record(3, '\x05\x09{"a":1.0}'));
});

test.each([
  ["bad text", record(3, stringItem("{"))],
  ["a later encoding", record(9, stringItem("1"))],
  ["a count that is not borne out", record(0, hex("024040 02814000000000000000"))],
  ["too many levels", cbor(`${"81".repeat(128)}00`)],
  ["a float that is not finite", cbor("f97c00")],
  ["a name that is a number", cbor("a10101")],
])("%s is refused", (_fault, bytes) => {
  expect(() => restore(bytes)).toThrow("Bad data format");
});

test("a damaged record is loaded or refused, and breaks nothing", () => {
  const property = fc.property(fc.constantFrom(...SAMPLES), fc.nat(), fc.nat(255), ([, bytes], place, byte) => {
    const at = 10 + (place % (bytes.length - 10));
    const outcome = () => JSON.parse(restore(bytes.slice(0, at) + String.fromCharCode(byte) + bytes.slice(at + 1)));
    try {
      outcome();
    } catch (error) {
      expect(error.message).toBe("ERR Bad data format");
    }
  });
  fc.assert(property, runs(500));
});
