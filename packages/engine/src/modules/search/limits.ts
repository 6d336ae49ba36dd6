// The fixed limits of search. Those that a user can change are settings, in manifest.ts.

export const INDEXES_MAX = 1024;
export const ALIASES_MAX = 1024;
export const FIELDS_MAX = 1024;
export const PREFIXES_MAX = 1024;
/** Every write is tested against every prefix. */
export const ALL_PREFIXES_MAX = 4096;
export const DIMENSIONS_MAX = 32_768;
/** The arguments of FT.CREATE and of every later FT.ALTER, together. */
export const DEFINITION_BYTES_MAX = 1024 * 1024;

/** It runs at every write, where no time limit applies. */
export const FILTER_BYTES_MAX = 16 * 1024;
/** One key's text and tags, together. Indexing that much takes about a second. */
export const DOCUMENT_TEXT_BYTES_MAX = 32 * 1024 * 1024;

/** Holds for a query and for each expression, with their parameters filled in. */
export const QUERY_BYTES_MAX = 1024 * 1024;
/** Parsing and evaluating both recurse this deep. */
export const NESTING_MAX = 128;
/** The steps of one FT.AGGREGATE. */
export const STEPS_MAX = 256;
/** The groups of one GROUPBY, and the distinct values of one group. */
export const DISTINCT_MAX = 10_000_000;

export const CURSORS_PER_INDEX_MAX = 128;
export const CURSOR_IDLE_MS_MAX = 300_000;
