import { stringBytes } from "../../base/text/bytes.js";

/** The compiler checks that each of these names has an entry in `DATA_TYPES`. */
export type CoreTypeName = "string" | "list" | "set" | "zset" | "hash" | "stream";
/** Any other name is that of a module's type. */
export type TypeName = CoreTypeName | (string & {});

export interface SizeWatcher {
  resized(bytes: number): void;
}

/** A value that changes in place, through its type's editor. */
export interface Container {
  readonly type: TypeName;
  /** What OBJECT ENCODING says: Redis's name for the nearest form. */
  readonly encoding: string;
  /** An estimate of the memory that it holds, kept up to date by its mutators. */
  readonly bytes: number;
  /** Whether the key should be deleted now. This is true of every empty collection except a stream. */
  readonly isExhausted: boolean;
  /**
   * A small container can be packed into one string, which is all that the key table stores. Each look-up wraps the
   * string in a new container, as `packedForm` says. So a command that changes a key must not hold two for it.
   */
  readonly packedText?: string;
  readonly packedForm?: number;
  /** Changes a packed container to a form that is larger, but quicker to change. Returns false if it does not. */
  unpack?(): boolean;
  /** The same content in packed form, if it is unpacked and would fit. */
  packedCopy?(): Container | undefined;
  /** Is told of changes in the size of a container that `BusyKeys` has unpacked. */
  sizeWatcher?: SizeWatcher | undefined;
  /** The oldest RDB version that can hold it, if Redis 7.0's cannot. Such a container is never packed. */
  readonly rdbVersion?: 12 | 13 | 14;
  /** When the first subkey, such as a hash's field, expires. Only a container with an `rdbVersion` can have this. */
  readonly nextExpiryMs?: number;
  /** True of a `ModuleValue`. */
  readonly isFromModule?: boolean;
  clone(): Container;
}

/** The key table has this many bits for a form. 0 stands for a plain string. */
export const PACKED_FORM_BITS = 3;
const wrappers: ((text: string) => Value)[] = [(text) => text];

/** Registers a way to wrap a packed string, and returns the number to use as `packedForm`. */
export function definePackedForm(wrap: (text: string) => Container): number {
  if (wrappers.length === 1 << PACKED_FORM_BITS) throw new Error("There are too many packed forms");
  return wrappers.push(wrap) - 1;
}

export const wrapPacked = (form: number, text: string): Value => wrappers[form](text);

export type ContainerClass<T extends Container> = new () => T;

/** A string that is only ever replaced whole is stored bare, which saves a third of a small key's memory. */
export type Value = string | Container;

export const typeOf = (value: Value): TypeName => (typeof value === "string" ? "string" : value.type);
export const rdbVersionOf = (value: Value) => (typeof value === "string" ? undefined : value.rdbVersion);
export const bytesOf = (value: Value): number => (typeof value === "string" ? stringBytes(value) : value.bytes);
