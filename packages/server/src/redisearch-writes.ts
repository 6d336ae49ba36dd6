// The writes that RediSearch sends to replicas and puts in an AOF, which are not the commands that its clients send.
// They change no key, so one that cannot be applied is left out with a warning, and the keys still arrive.
import { quoteWord, type ReplyError } from "@onelane/engine/border";
import { keyword } from "@onelane/engine/kit";

const NAME_SHOWN_MAX = 128;

/** Our command for each of them, or null if we lack the feature. FT.SUGADD is not among them, since it makes a key. */
const OWN_NAMES = new Map<string, string | null>([
  ["FT._CREATEIFNX", "FT.CREATE"],
  ["FT._ALTERIFNX", "FT.ALTER"],
  ["FT._DROPINDEXIFX", "FT.DROPINDEX"],
  ["FT._ALIASADDIFNX", "FT.ALIASADD"],
  ["FT._ALIASDELIFX", "FT.ALIASDEL"],
  ["FT.ALIASUPDATE", "FT.ALIASUPDATE"],
  ["FT.SYNUPDATE", null],
  ["FT.DICTADD", null],
  ["FT.DICTDEL", null],
]);

/**
 * The name must be in capitals. RediSearch 2.10 drops an index with _FORCEKEEPDOCS, and sends a DEL for each key that
 * goes with it. A drop with any other option might stand for deleting keys, so it must not be left out.
 */
export function isRediSearchWrite(name: string, args: readonly string[]): boolean {
  if (name === "FT._DROPINDEXIFX") return args.slice(1).every((option) => keyword(option) === "_forcekeepdocs");
  return OWN_NAMES.has(name);
}

/** Passes our form of such a write to `run`, which returns its error. Returns a warning if the write had no effect. */
export function applyRediSearchWrite(
  name: string,
  args: string[],
  run: (name: string, args: string[]) => ReplyError | undefined,
): string | undefined {
  const ownName = OWN_NAMES.get(name) ?? undefined;
  const reason =
    ownName === undefined
      ? "Onelane does not have this command"
      : run(ownName, ownName === "FT.DROPINDEX" ? args.slice(0, 1) : args)?.message;
  if (reason === undefined) return undefined;
  return `Left out ${ownName ?? name} ${quoteWord((args[0] ?? "").slice(0, NAME_SHOWN_MAX))}: ${reason}`;
}
