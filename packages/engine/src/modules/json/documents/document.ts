import type { Freeze, Originals } from "../../../base/structures/freeze.js";
import type { ModuleValue } from "../../../data/catalog/module-value.js";
import { writeModuleString } from "../../../data/codec/modules.js";
import type { Output, Writing } from "../../../data/codec/output.js";
import type { Match } from "../path/select.js";
import { COMPACT, piecesOf } from "../values/format.js";
import { type Size, sizeOf } from "../values/size.js";
import { cloneJson, type Json, type Parent, slotsOf } from "../values/value.js";

export const TYPE_NAME = "ReJSON-RL";
/** Every RedisJSON since 2.0 reads this encoding, and so does Valkey's module. */
export const TEXT_ENCODING = 3;
const OVERHEAD_BYTES = 160;

/** It has no `digest`, since RedisJSON 8.8 gives Redis no way to digest a document. */
export class JsonDocument implements ModuleValue {
  readonly type = TYPE_NAME;
  readonly isFromModule = true;
  readonly encoding = "raw";
  readonly isExhausted = false;
  readonly size: Size;
  /** The root has a parent too, so that it is replaced as any other value is. */
  private readonly top: Json[];
  private originals: Originals<Parent, (Json | undefined)[]> | undefined;

  constructor(root: Json = null) {
    this.top = [root];
    this.size = sizeOf(root);
  }

  get bytes(): number {
    return OVERHEAD_BYTES + this.size.bytes;
  }

  get root(): Json {
    return this.top[0];
  }

  get rootMatch(): Match {
    return { value: this.root, parent: this.top, place: 0, above: undefined, depth: 0 };
  }

  clone(): JsonDocument {
    return new JsonDocument(cloneJson(this.root));
  }

  write(output: Output, freeze?: Freeze): Writing {
    const originals = freeze?.add((parent: Parent) => slotsOf(parent).slice());
    // DUMP has no freeze, and must not disturb that of a snapshot.
    if (originals !== undefined) this.originals = originals;
    const pieces = piecesOf(this.root, COMPACT, (parent) => originals?.get(parent) ?? slotsOf(parent));
    return writeModuleString(output, TYPE_NAME, TEXT_ENCODING, this.size.textBytes, pieces);
  }

  /** Must be called before a parent's children change. */
  prepare(parent: Parent): void {
    this.originals?.keep(parent);
  }
}
