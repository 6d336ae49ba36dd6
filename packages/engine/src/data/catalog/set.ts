import { frozen } from "../../base/structures/freeze.js";
import { readIntset } from "../codec/compact-forms.js";
import { check, TYPE } from "../codec/format.js";
import { type Builder, collection, packed, plain } from "../codec/layouts.js";
import { readListpack } from "../codec/listpack.js";
import { counted } from "../codec/output.js";
import { MemberSet } from "../types/set.js";
import { type DataType, FROM_CONTAINER } from "./data-type.js";

function setBuilder(): Builder {
  const value = new MemberSet();
  function add(next: () => string) {
    const member = next();
    check(!value.has(member), "a set has the same member twice");
    value.append(member);
  }
  return { value, add };
}

export const SET: DataType<MemberSet> = {
  ...FROM_CONTAINER,
  eventLetter: "s",
  objectType: 2,
  digest(set, digest) {
    for (let at = 0; at < set.size; at++) digest.xor(set.keyAt(at));
  },
  rdbType: () => TYPE.set,
  write(output, set, _version, freeze) {
    const rows = frozen(set, freeze);
    return counted(output, rows.size, (at) => output.string(rows.keyAt(at)));
  },
  readers: {
    [TYPE.set]: collection(setBuilder, plain),
    [TYPE.setIntset]: collection(setBuilder, packed(readIntset)),
    [TYPE.setListpack]: collection(setBuilder, packed(readListpack)),
  },
};
