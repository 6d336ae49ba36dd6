import engine from "../threads/engine-thread.js?thread";
import io from "../threads/io-thread.js?thread";

/** The text of a server's threads. `open` sends it to another process, whose own text then need not hold a copy. */
export const THREAD_SCRIPTS = { engine, io };
