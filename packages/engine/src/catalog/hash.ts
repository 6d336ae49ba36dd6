import { readZiplist, readZipmap } from "../codec/compact-forms.js";
import { check, TYPE } from "../codec/format.js";
import { type Builder, collection, packed, plain } from "../codec/layouts.js";
import { readListpack } from "../codec/listpack.js";
import { counted } from "../codec/output.js";
import { ABSENT } from "../structures/dict.js";
import { Hash } from "../types/hash.js";
import { type DataType, FROM_CONTAINER } from "./data-type.js";

function hashBuilder(): Builder {
  const value = new Hash();
  function add(next: () => string) {
    const field = next();
    check(value.find(field) === ABSENT, "a hash has the same field twice");
    value.append(field, next());
  }
  return { value, add };
}

export const HASH: DataType<Hash> = {
  ...FROM_CONTAINER,
  eventLetter: "h",
  digest(hash, add) {
    for (let at = 0; at < hash.size; at++) add([hash.fieldAt(at), hash.valueAt(at)]);
  },
  rdbType: () => TYPE.hash,
  write(output, hash, _version, isSliced) {
    const rows = isSliced ? hash.freeze() : hash;
    return counted(output, rows.size, (at) => {
      output.string(rows.keyAt(at));
      output.string(rows.valueAt(at));
    });
  },
  readers: {
    [TYPE.hash]: collection(hashBuilder, plain),
    [TYPE.hashZipmap]: collection(hashBuilder, packed(readZipmap)),
    [TYPE.hashZiplist]: collection(hashBuilder, packed(readZiplist)),
    [TYPE.hashListpack]: collection(hashBuilder, packed(readListpack)),
  },
};
