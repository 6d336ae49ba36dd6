import { stringBytes } from "../text/bytes.js";

/** Each has one entry in `DATA_TYPES`, which the compiler asks for. */
export type TypeName = "string" | "list" | "set" | "zset" | "hash" | "stream";

/** A value that changes in place, through its type's editor. */
export interface Container {
  readonly type: TypeName;
  /** What OBJECT ENCODING says: Redis's name for the nearest form. */
  readonly encoding: string;
  /** An estimate of the memory that it holds, kept up to date by its mutators. */
  readonly bytes: number;
  /** Whether its key goes once a command has left it like this: true of every empty collection but a stream. */
  readonly isExhausted: boolean;
  clone(): Container;
}

export type ContainerClass<T extends Container> = new () => T;

/** A string that is only ever replaced whole is stored bare, which saves a third of a small key's memory. */
export type Value = string | Container;

export const typeOf = (value: Value): TypeName => (typeof value === "string" ? "string" : value.type);
export const bytesOf = (value: Value): number => (typeof value === "string" ? stringBytes(value) : value.bytes);
