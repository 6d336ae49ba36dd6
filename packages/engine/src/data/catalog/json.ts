import { ReplyError } from "../../base/protocol/reply.js";
import { STRING_BYTES_MAX } from "../../base/text/bytes.js";
import { check, TYPE } from "../codec/format.js";
import type { Input, Reading, Reserve } from "../codec/input.js";
import { ModuleItems, writeModuleString } from "../codec/modules.js";
import { COMPACT, piecesOf } from "../json/format.js";
import type { Json } from "../json/value.js";
import { JsonDocument } from "../types/json/document.js";
import { type DataType, FROM_CONTAINER } from "./data-type.js";
import { readCbor } from "./json-cbor.js";
import { readText, readTextWithIndex, readTree } from "./json-forms.js";

/** Every RedisJSON since 2.0 reads this encoding, and so does Valkey's module. */
const TEXT_ENCODING = 3;

type Form<Result> = (items: ModuleItems, reserve: Reserve) => Result;

const inOneStep =
  (read: Form<Json>): Form<Reading<Json>> =>
  (items, reserve) =>
    items.input.once(() => read(items, reserve));

const reader = (read: Form<Reading<Json>>) =>
  function* (input: Input): Reading<JsonDocument> {
    let bytes = 0;
    const reserve = (more: number) => {
      bytes += more;
      input.checkSize({ bytes });
    };
    try {
      const items = new ModuleItems(input);
      const document = new JsonDocument(yield* read(items, reserve));
      yield* input.once(() => items.end());
      check(document.size.textBytes <= STRING_BYTES_MAX, "a JSON document is too long");
      return document;
    } catch (error) {
      check(
        !(error instanceof ReplyError) || error.code === "OOM",
        `a JSON document is damaged (${(error as ReplyError).message})`,
      );
      throw error;
    }
  };

export const JSON_DOCUMENT: DataType<JsonDocument> = {
  ...FROM_CONTAINER,
  eventLetter: "d",
  objectType: 5,
  // RedisJSON 8.8 gives Redis no way to digest a document, so only the key, its type and its having an expiry count.
  digest() {},
  rdbType: () => TYPE.module,
  write(output, document, _version, isSliced) {
    const pieces = isSliced ? document.freeze() : piecesOf(document.root, COMPACT);
    return writeModuleString(output, document.type, TEXT_ENCODING, document.size.textBytes, pieces);
  },
  readers: {},
  module: {
    name: "ReJSON",
    version: 80800,
    group: "json",
    readers: {
      0: reader(inOneStep(readTree)),
      2: reader(readTextWithIndex),
      [TEXT_ENCODING]: reader(readText),
      4: reader(inOneStep(readCbor)),
    },
  },
};
