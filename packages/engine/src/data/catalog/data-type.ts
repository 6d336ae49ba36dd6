import type { Freeze } from "../../base/structures/freeze.js";
import type { Digest } from "../codec/digest.js";
import type { RdbVersion } from "../codec/format.js";
import type { Input, Reading } from "../codec/input.js";
import type { Output, Writing } from "../codec/output.js";
import type { SubkeyExpirer } from "../keyspace/keyspace.js";
import type { Container, Value } from "../keyspace/value.js";

/** Gives undefined for a value that no key may hold, such as an empty list. */
export type RdbReader = (input: Input) => Reading<Value | undefined>;

/**
 * What the engine must know of a data type, apart from its commands. A value's size is not here but in
 * `Container.bytes`, because its mutators keep that up to date and every write reads it.
 */
export interface DataType<T extends Value> {
  /** The letter that selects the type's events in `notify-keyspace-events`. */
  readonly eventLetter: string;
  /** What OBJECT ENCODING says: Redis's name for the nearest form. */
  encoding(value: T): string;
  /** Returns a copy that is not affected by later changes to the original. */
  copy(value: T): Value;
  /** Redis's own number for the type, which DEBUG DIGEST covers. */
  readonly objectType: number;
  /** Adds the content to the digest, in just the steps that Redis does. */
  digest(value: T, digest: Digest): void;
  /** Removes expired subkeys. Only a type whose values can have a `nextExpiryMs` needs it. */
  expireSubkeys?(...args: Parameters<SubkeyExpirer<T>>): number;
  /** The first byte of the record that `write` fills. The version is at least the value's own `rdbVersion`. */
  rdbType(value: T, version: RdbVersion): number;
  /**
   * Writes the value as the result is iterated, one element at each step. If a `freeze` is given, commands run between
   * the steps, so this call must take a view with `frozen(value, freeze)`, and the steps must read only that view.
   */
  write(output: Output, value: T, version: RdbVersion, freeze?: Freeze): Writing;
  /** A reader for each form in which Onelane or Redis has written the type, by the first byte of the record. */
  readonly readers: Readonly<Record<number, RdbReader>>;
}

/** These methods serve a type whose values are all containers, which know their own encoding and can be cloned. */
export const FROM_CONTAINER: Pick<DataType<Container>, "encoding" | "copy"> = {
  encoding: (value) => value.encoding,
  copy: (value) => value.clone(),
};
