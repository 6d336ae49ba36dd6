import { setting } from "../../base/settings/definition.js";
import { inert } from "../../base/settings/inert.js";
import { integer, memory, oneOf, yesNo } from "../../base/settings/kinds.js";
import { unhonoured } from "../../base/settings/unhonoured.js";
import type { Manifest } from "../../lane/dispatch/module.js";

const count = integer(0, Infinity);

export const SEARCH_SETTINGS = {
  "search-default-dialect": setting(integer(1, 4), "1", "The dialect of a query that names none."),
  "search-max-aggregate-results": setting(count, "1000000", "The most rows that FT.AGGREGATE may return."),
  "search-max-prefix-expansions": setting(
    integer(1, Infinity),
    "100000",
    "The most words or tags that the prefixes, wildcards and fuzzy words of one query may match.",
  ),
  "search-max-search-results": setting(count, "1000000", "The furthest result that FT.SEARCH may be asked for."),
  "search-min-prefix": setting(integer(1), "2", "A prefix with fewer bytes than this matches nothing."),
  "search-timeout": setting(count, "5000", "The milliseconds after which a query fails. 0 sets no limit."),
  "search-bg-index-sleep-gap": inert(count, "100"),
  "search-fork-gc-clean-threshold": inert(count, "100"),
  "search-fork-gc-retry-interval": inert(count, "5"),
  "search-fork-gc-run-interval": inert(count, "30"),
  "search-gc-scan-size": inert(count, "100"),
  "search-index-cursor-limit": inert(count, "128"),
  "search-io-threads": inert(count, "1"),
  "search-max-doctablesize": inert(count, "1000000"),
  "search-min-operation-workers": inert(count, "4"),
  "search-no-gc": inert(yesNo, "no"),
  "search-on-oom": unhonoured(
    oneOf("fail", "return", "ignore"),
    "fail",
    "A query that runs out of memory gets an error.",
  ),
  "search-on-timeout": unhonoured(oneOf("fail", "return"), "fail", "A query that runs out of time gets an error."),
  "search-threads": inert(count, "20"),
  "search-tiered-hnsw-buffer-limit": inert(count, "1024"),
  "search-union-iterator-heap": inert(count, "20"),
  "search-vss-max-resize": inert(memory(), "0"),
  "search-workers": inert(count, "0"),
};

export const SEARCH_MANIFEST: Manifest = {
  name: "search",
  listing: { name: "search", version: 80800, file: /\b(?:lib)?(?:redi)?search\.(?:so|dylib)$/ },
  settings: SEARCH_SETTINGS,
  aclCategory: "search",
};
