/**
 * The binary's tools for stores. Each takes a folder, a .db file, a postgres:// URL or a module, in use or not.
 * `operands` are the least and the most that it takes.
 */
export const SUBCOMMANDS = {
  check: {
    usage: "<store>",
    operands: [1, 1],
    options: [],
    summary: "Reads a whole store and its history, reports any damage, and says how far back it can be restored.",
  },
  log: {
    usage: "<store> [--key <glob>] [--db <number>] [--since <time>] [--until <time>] [--follow]",
    operands: [1, 1],
    options: ["key", "db", "since", "until", "follow"],
    summary: "Prints the history and the log: a time, a position, a database and a command on each line.",
  },
  backup: {
    usage: "<store> <new store>",
    operands: [2, 2],
    options: [],
    summary: "Copies a store without its history, even while a server writes to it.",
  },
  restore: {
    usage: "<store> <new store> --position <number> | --time <time>",
    operands: [2, 2],
    options: ["position", "time"],
    summary: "Copies a store as it was before the command at a position of its log, or at a time.",
  },
  export: {
    usage: "<store> [<file>] [--position <number> | --time <time>] [--key <glob> [--db <number>] [--no-expiry]]",
    operands: [1, 2],
    options: ["position", "time", "key", "db", "no-expiry"],
    summary: "Writes a store's data as an RDB file. With --key, gives those keys as commands for redis-cli --pipe.",
  },
} as const;

export type Subcommand = keyof typeof SUBCOMMANDS;

export const isSubcommand = (word: string | undefined): word is Subcommand => Object.hasOwn(SUBCOMMANDS, word ?? "");
