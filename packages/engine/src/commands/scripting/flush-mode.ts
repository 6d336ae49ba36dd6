import { keyword } from "../../base/text/bytes.js";

/** SYNC and ASYNC are the same here, since the garbage collector frees what is flushed. */
export const isFlushMode = (args: readonly string[]) =>
  args.length === 0 || (args.length === 1 && ["sync", "async"].includes(keyword(args[0])));
