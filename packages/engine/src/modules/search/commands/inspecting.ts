import { Double, type Protocol, type Reply, Status, setReply } from "../../../base/protocol/reply.js";
import { defineCommands } from "../../../commands/define.js";
import type { Client } from "../../../lane/dispatch/client.js";
import type { MisfitCount } from "../index/misfits.js";
import { ENTRY_BYTES } from "../index/postings.js";
import type { SearchIndex } from "../index/search-index.js";
import { CURSORS_PER_INDEX_MAX } from "../limits.js";
import { type KeyTest, readingTestOf } from "../permissions.js";
import { labelled } from "../results/replies.js";
import { FIELD_FLAGS, type Field, INDEX_FLAGS, type Schema } from "../schema/schema.js";
import { DEFAULT_LANGUAGE } from "../text/languages.js";
import { STOP_WORDS } from "../text/words.js";
import { catalogOf, requireIndex, UNKNOWN_INDEX, whenBuilt } from "./access.js";

type Entries = Record<string, Reply | undefined>;

const megabytes = (bytes: number) => new Double(bytes / 2 ** 20);
const sum = (numbers: number[]) => numbers.reduce((a, b) => a + b, 0);
/** For the figures of parts that only RediSearch has. Clients read the reply by position, so each must be there. */
const zeros = (names: string): Entries => Object.fromEntries(names.split(" ").map((name) => [name, new Double(0)]));

const namesOf = ({ location, name }: Field) => ({ identifier: location.text, attribute: name });

function optionsOf(field: Field): Entries {
  if (field.type === "TEXT") return { WEIGHT: new Double(field.weight) };
  if (field.type === "TAG") return { SEPARATOR: field.separator };
  if (field.type !== "VECTOR") return {};
  const { algorithm, elementType, dimensions, metric, tuning } = field;
  const graph = { M: tuning.get("M") ?? 16, ef_construction: tuning.get("EF_CONSTRUCTION") ?? 200 };
  return {
    algorithm,
    data_type: elementType,
    dim: dimensions,
    distance_metric: metric,
    ...(algorithm === "HNSW" && graph),
  };
}

function fieldReply(field: Field, protocol: Protocol): Reply {
  const entries = { ...namesOf(field), type: field.type, ...optionsOf(field) };
  const flags = FIELD_FLAGS.filter((flag) => field.flags.has(flag));
  return protocol === 3 ? labelled({ ...entries, flags }) : [...(Object.entries(entries).flat() as Reply[]), ...flags];
}

const definitionReply = (schema: Schema) =>
  labelled({
    key_type: schema.isOnJson ? "JSON" : "HASH",
    prefixes: [...schema.prefixes],
    filter: schema.filter,
    default_language: schema.language === DEFAULT_LANGUAGE ? undefined : schema.language,
    language_field: schema.languageField?.text,
    default_score: new Double(schema.score),
    score_field: schema.scoreField?.text,
    payload_field: schema.payloadField?.text,
    indexes_all: "false",
  });

/** An error quotes its key's value, so it is hidden along with the key. */
function misfitEntries(mayRead: KeyTest | undefined, { count, lastError, lastKey }: MisfitCount): Entries {
  const isShown = lastKey !== undefined && (mayRead?.(lastKey) ?? true);
  return {
    "indexing failures": count,
    "last indexing error": isShown ? lastError : "N/A",
    "last indexing error key": isShown ? lastKey : "N/A",
  };
}

/** The entries up to `stopwords_list` have the places in which node-redis 4 looks for them. */
function infoReply(client: Client, index: SearchIndex): Reply {
  const { schema, misfits, uses, contents, shortage } = index;
  const { documents, text, tags, numbers, vectors } = contents;
  const { cursors } = catalogOf(client);
  const fields = [...schema.fields.values()];
  const parts = [text.vocabulary, ...Array.from(tags.values(), ({ vocabulary }) => vocabulary), ...numbers.values()];
  const recordCount = sum(parts.map(({ entryCount }) => entryCount));
  const mayRead = readingTestOf(client, "ft.info", schema);
  // A user could write a word and see from these figures whether a key that is hidden from it has that word already.
  const [termCount, bytes] = mayRead === undefined ? [text.vocabulary.size, index.bytes] : [0, 0];
  return labelled({
    index_name: schema.name,
    index_options: INDEX_FLAGS.filter((flag) => schema.flags.has(flag) && flag !== "SKIPINITIALSCAN"),
    index_definition: definitionReply(schema),
    attributes: fields.map((field) => fieldReply(field, client.protocol)),
    num_docs: documents.size,
    max_doc_id: documents.idLimit,
    num_terms: termCount,
    num_records: recordCount,
    inverted_sz_mb: megabytes(recordCount * ENTRY_BYTES),
    vector_index_sz_mb: megabytes(sum(Array.from(vectors.values(), ({ bytes }) => bytes))),
    total_inverted_index_blocks: 0,
    ...zeros("offset_vectors_sz_mb doc_table_size_mb sortable_values_size_mb key_table_size_mb"),
    records_per_doc_avg: new Double(recordCount / documents.size),
    bytes_per_record_avg: new Double(recordCount === 0 ? Number.NaN : ENTRY_BYTES),
    ...zeros("offsets_per_term_avg offset_bits_per_record_avg"),
    hash_indexing_failures: misfits.of().count,
    indexing: 0,
    percent_indexed: new Double(shortage === undefined ? 1 : 0),
    gc_stats: labelled(
      zeros(
        "bytes_collected total_ms_run total_cycles average_cycle_time_ms last_run_time_ms gc_numeric_trees_missed gc_blocks_denied",
      ),
    ),
    cursor_stats: labelled({
      global_idle: cursors.count(),
      global_total: cursors.count(),
      index_capacity: CURSORS_PER_INDEX_MAX,
      index_total: cursors.count(schema.name),
    }),
    stopwords_list: schema.stopWords === STOP_WORDS ? undefined : [...schema.stopWords],
    total_index_memory_sz_mb: megabytes(bytes),
    ...zeros("tag_overhead_sz_mb text_overhead_sz_mb geoshapes_sz_mb total_indexing_time"),
    number_of_uses: sum(uses),
    cleaning: 0,
    dialect_stats: labelled(Object.fromEntries(uses.map((count, at) => [`dialect_${at + 1}`, Math.sign(count)]))),
    "Index Errors": labelled({
      ...misfitEntries(mayRead, misfits.of()),
      "background indexing status": shortage === undefined ? "OK" : "OOM failure",
    }),
    "field statistics": fields.map((field) =>
      labelled({ ...namesOf(field), "Index Errors": labelled(misfitEntries(mayRead, misfits.of(field))) }),
    ),
  });
}

export const inspectingCommands = defineCommands("search", [
  {
    name: "ft.info",
    summary: "Describes an index.",
    syntax: "index",
    arity: 2,
    flags: ["readonly"],
    run(client, [name]) {
      const index = requireIndex(client, name, UNKNOWN_INDEX);
      return whenBuilt(client, index, () => infoReply(client, index));
    },
  },
  {
    name: "ft._list",
    summary: "Lists the indexes.",
    arity: 1,
    flags: ["readonly"],
    categories: ["admin"],
    run(client) {
      const indexes = catalogOf(client).all();
      return setReply(indexes.map(({ schema }) => new Status(schema.name)));
    },
  },
]);
