import { setting } from "../../base/settings/definition.js";
import { inert } from "../../base/settings/inert.js";
import { integer, memory, oneOf, text, yesNo } from "../../base/settings/kinds.js";
import { unhonoured } from "../../base/settings/unhonoured.js";
import type { Manifest } from "../../lane/dispatch/module.js";

const count = integer(0, Infinity);
const limit = integer(-1, Infinity);

export const SEARCH_SETTINGS = {
  "search-default-dialect": setting(integer(1, 4), "1", "The dialect of a query that names none."),
  "search-max-aggregate-results": setting(
    limit,
    "1000000",
    "The most rows that FT.AGGREGATE may return. -1 sets no limit.",
  ),
  "search-max-prefix-expansions": setting(
    integer(1, Infinity),
    "100000",
    "The most words or tags that the prefixes, wildcards and fuzzy words of one query may match.",
  ),
  "search-max-search-results": setting(
    limit,
    "1000000",
    "The greatest offset or count of LIMIT in FT.SEARCH. -1 sets no limit.",
  ),
  "search-min-prefix": setting(integer(1), "2", "A prefix with fewer bytes than this matches nothing."),
  "search-timeout": setting(count, "5000", "The milliseconds after which a query fails. 0 sets no limit."),
  "search-bm25std-tanh-factor": unhonoured(count, "4", "BM25STD.TANH divides a rank by 4."),
  "search-cursor-max-idle": unhonoured(count, "300000", "A cursor is closed after 5 idle minutes."),
  "search-default-scorer": unhonoured(text, "BM25STD", "A query that names no SCORER is ranked by BM25STD."),
  "search-ext-load": unhonoured(text, "", "Search loads no extensions."),
  "search-index-cursor-limit": unhonoured(count, "128", "An index may have 128 cursors."),
  "search-min-phonetic-term-len": unhonoured(count, "3", "Words of three bytes or more have a sound."),
  "search-min-stem-len": unhonoured(count, "4", "Words of four bytes or more are stemmed."),
  "search-multi-text-slop": unhonoured(count, "100", "The texts of a JSON array are 100 positions apart."),
  "search-on-oom": unhonoured(
    oneOf("fail", "return", "ignore"),
    "fail",
    "A query that runs out of memory gets an error.",
  ),
  "search-on-timeout": unhonoured(oneOf("fail", "return"), "fail", "A query that runs out of time gets an error."),
  "search-bg-index-sleep-duration-us": inert(count, "1"),
  "search-bg-index-sleep-gap": inert(count, "100"),
  "search-conn-per-shard": inert(count, "0"),
  "search-cursor-reply-threshold": inert(count, "1"),
  "search-enable-unstable-features": inert(yesNo, "no"),
  "search-fork-gc-clean-threshold": inert(count, "100"),
  "search-fork-gc-retry-interval": inert(count, "5"),
  "search-fork-gc-run-interval": inert(count, "30"),
  "search-fork-gc-sleep-before-exit": inert(count, "0"),
  "search-gc-scan-size": inert(count, "100"),
  "search-indexer-yield-every-ops": inert(count, "1000"),
  "search-io-threads": inert(count, "1"),
  "search-max-doctablesize": inert(count, "1000000"),
  "search-min-operation-workers": inert(count, "4"),
  "search-no-gc": inert(yesNo, "no"),
  "search-no-mem-pools": inert(yesNo, "no"),
  "search-partial-indexed-docs": inert(yesNo, "no"),
  "search-raw-docid-encoding": inert(yesNo, "no"),
  "search-threads": inert(count, "20"),
  "search-tiered-hnsw-buffer-limit": inert(count, "1024"),
  "search-topology-validation-timeout": inert(count, "30000"),
  "search-union-iterator-heap": inert(count, "20"),
  "search-vss-max-resize": inert(memory(), "0"),
  "search-workers": inert(count, "0"),
  "search-workers-priority-bias-threshold": inert(count, "1"),
};

export const SEARCH_MANIFEST: Manifest = {
  name: "search",
  listing: { name: "search", version: 80800, file: /\b(?:lib)?(?:redi)?search\.(?:so|dylib)$/ },
  settings: SEARCH_SETTINGS,
  settingsByArgument: new Map([
    ["default_dialect", "search-default-dialect"],
    ["maxaggregateresults", "search-max-aggregate-results"],
    ["maxexpansions", "search-max-prefix-expansions"],
    ["maxprefixexpansions", "search-max-prefix-expansions"],
    ["maxsearchresults", "search-max-search-results"],
    ["minprefix", "search-min-prefix"],
    ["on_timeout", "search-on-timeout"],
    ["timeout", "search-timeout"],
  ]),
  aclCategory: "search",
};
