import { ReplyError } from "../../../base/protocol/reply.js";
import { STRING_BYTES_MAX } from "../../../base/text/bytes.js";
import type { ModuleType } from "../../../data/catalog/module-value.js";
import { check } from "../../../data/codec/format.js";
import type { Input, Reading, Reserve } from "../../../data/codec/input.js";
import { ModuleItems } from "../../../data/codec/modules.js";
import { JsonDocument, TEXT_ENCODING, TYPE_NAME } from "../documents/document.js";
import type { Json } from "../values/value.js";
import { readCbor } from "./cbor.js";
import { readText, readTextWithIndex, readTree } from "./forms.js";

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

export const JSON_TYPE: ModuleType = {
  name: TYPE_NAME,
  readers: {
    0: reader(inOneStep(readTree)),
    2: reader(readTextWithIndex),
    [TEXT_ENCODING]: reader(readText),
    4: reader(inOneStep(readCbor)),
  },
};
