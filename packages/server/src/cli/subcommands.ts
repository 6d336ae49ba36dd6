/** The binary's tools for stores. Each takes a folder, a .db file, a postgres:// URL or a module, in use or not. */
export const SUBCOMMANDS = {
  check: { usage: "<store>", operands: 1, summary: "Reads a whole store, and reports any damage." },
  log: { usage: "<store>", operands: 1, summary: "Prints the log: a time, a position and a command on each line." },
  backup: { usage: "<store> <new store>", operands: 2, summary: "Copies a store, even while a server writes to it." },
  restore: {
    usage: "<store> <new store> --position <number> | --time <ISO 8601>",
    operands: 2,
    summary: "Copies a store as it was before the command at a position of its log, or at a time.",
  },
  export: { usage: "<store> <file.rdb>", operands: 2, summary: "Writes a store's data as a file that Redis can load." },
};

export type Subcommand = keyof typeof SUBCOMMANDS;

export const isSubcommand = (word: string | undefined): word is Subcommand => Object.hasOwn(SUBCOMMANDS, word ?? "");
