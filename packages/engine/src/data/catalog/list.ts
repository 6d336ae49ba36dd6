import { frozen } from "../../base/structures/freeze.js";
import { readZiplist } from "../codec/compact-forms.js";
import { check, TYPE } from "../codec/format.js";
import { addAll, type Builder, collection, type Layout, packed, plain } from "../codec/layouts.js";
import { readListpack } from "../codec/listpack.js";
import { counted } from "../codec/output.js";
import { List } from "../types/list.js";
import { type DataType, FROM_CONTAINER } from "./data-type.js";

const PLAIN_NODE = 1;
const PACKED_NODE = 2;

function listBuilder(): Builder {
  const value = new List();
  return { value, add: (next) => value.push("right", next()) };
}

const ziplistNodes: Layout = (input, add) => input.counted(() => addAll(readZiplist(input.blob()), add));

const listpackNodes: Layout = (input, add) =>
  input.counted(() => {
    const kind = input.length();
    check(kind === PLAIN_NODE || kind === PACKED_NODE, "a list has a node of an unknown kind");
    if (kind === PLAIN_NODE) add(() => input.string());
    else addAll(readListpack(input.blob()), add);
  });

export const LIST: DataType<List> = {
  ...FROM_CONTAINER,
  eventLetter: "l",
  objectType: 1,
  digest(list, digest) {
    for (let at = 0; at < list.size; at++) digest.mix(list.at(at));
  },
  rdbType: () => TYPE.list,
  write(output, list, _version, freeze) {
    const elements = frozen(list, freeze);
    return counted(output, elements.size, (at) => output.string(elements.at(at)));
  },
  readers: {
    [TYPE.list]: collection(listBuilder, plain),
    [TYPE.listZiplist]: collection(listBuilder, packed(readZiplist)),
    [TYPE.listOfZiplists]: collection(listBuilder, ziplistNodes),
    [TYPE.listOfListpacks]: collection(listBuilder, listpackNodes),
  },
};
