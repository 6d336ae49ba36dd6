// Everything that a script can grow is bounded here. docs/limits.md lists what happens at each limit.

/** Nested calls in one coroutine. Outside coroutines, the thread's stack sets the limit. */
export const COROUTINE_DEPTH_MAX = 20_000;
/** Values that a library function takes and returns at once. */
export const NATIVE_VALUES_MAX = 8000;
/** Just short of the longest string that V8 can make. */
export const STRING_BYTES_MAX = 2 ** 29 - 1024;
/** Elements in a table's array part. */
export const ARRAY_LENGTH_MAX = 2 ** 25;
/** Other keys in a table. A Map holds twice as many, which leaves room for removed keys. */
export const HASH_KEYS_MAX = 2 ** 23;
/** Bytecode instructions in one chunk. */
export const INSTRUCTIONS_MAX = 500_000;
/** Nested arrays and maps in JSON or MessagePack. */
export const DATA_DEPTH_MAX = 2000;
