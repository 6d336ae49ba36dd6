import { ReplyError } from "./reply.js";

const ECHOED_LENGTH_MAX = 128;

/** Shortens a client's text before it is quoted in an error. */
export const clip = (text: string) => text.slice(0, ECHOED_LENGTH_MAX);

export const err = (text: string) => new ReplyError(`ERR ${text}`);

export const SYNTAX = err("syntax error");
export const NOT_INTEGER = err("value is not an integer or out of range");
export const NOT_FLOAT = err("value is not a valid float");
export const NO_SUCH_KEY = err("no such key");
export const STRING_TOO_LONG = err("string exceeds maximum allowed size (proto-max-bulk-len)");
export const WRONG_TYPE = new ReplyError("WRONGTYPE Operation against a key holding the wrong kind of value");

export const wrongArity = (name: string) => err(`wrong number of arguments for '${name}' command`);

export function unknownCommand(name: string, args: readonly string[]): ReplyError {
  let shown = "";
  for (const arg of args) {
    if (shown.length >= ECHOED_LENGTH_MAX) break;
    shown += `'${arg.slice(0, ECHOED_LENGTH_MAX - shown.length)}' `;
  }
  return err(`unknown command '${clip(name)}', with args beginning with: ${shown}`);
}

export const unknownSubcommand = (container: string, name: string) =>
  err(`unknown subcommand '${clip(name)}'. Try ${container.toUpperCase()} HELP.`);

/** Thrown for arguments that a subcommand does not take. The lane replaces it with `wrongSubcommandUse`. */
export const SUBCOMMAND_MISUSED = err("unknown subcommand or wrong number of arguments");

export const wrongSubcommandUse = (container: string, name: string) =>
  err(`unknown subcommand or wrong number of arguments for '${clip(name)}'. Try ${container.toUpperCase()} HELP.`);
