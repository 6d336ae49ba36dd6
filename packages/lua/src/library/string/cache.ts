const ENTRIES_MAX = 256;
const SOURCE_LENGTH_MAX = 256;

/** Remembers what short patterns or formats were parsed into. */
export function cached<Parsed>(parse: (source: string) => Parsed): (source: string) => Parsed {
  const cache = new Map<string, Parsed>();
  return (source) => {
    if (source.length > SOURCE_LENGTH_MAX) return parse(source);
    let parsed = cache.get(source);
    if (parsed === undefined) {
      // A copy, because a slice would keep the whole of its parent string alive.
      const copy = Buffer.from(source, "latin1").toString("latin1");
      parsed = parse(copy);
      if (cache.size === ENTRIES_MAX) cache.clear();
      cache.set(copy, parsed);
    }
    return parsed;
  };
}
