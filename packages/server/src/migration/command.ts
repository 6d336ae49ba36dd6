import { type EngineCore, GrowingWriter, type HostClient, type Reply, type ReplyError } from "@onelane/engine/border";
import {
  defineCommands,
  deleteMovedKeys,
  followingWord,
  type GroupedSpec,
  OK,
  restoreArgs,
  Status,
} from "@onelane/engine/kit";
import { MIGRATE_KEYS, type Migration, parseMigration } from "./arguments.js";
import type { Targets } from "./targets.js";

const NO_KEY = new Status("NOKEY");
/** Keys go in batches of about this size, so that moving many takes no more memory than moving the largest. */
const BATCH_BYTES = 256 * 1024;

interface Batch {
  readonly keys: readonly string[];
  readonly requests: Buffer;
}

/** The requests that create those of the keys that exist. */
function* batchesOf(client: HostClient, { keys, mayReplace }: Migration, commandName: string): Generator<Batch> {
  const writer = new GrowingWriter();
  const batched: string[] = [];
  for (const key of keys) {
    const args = restoreArgs(client, key);
    if (args === undefined) continue;
    writer.writeCommand(commandName, mayReplace ? [...args, "REPLACE"] : args);
    batched.push(key);
    if (writer.size >= BATCH_BYTES) yield { keys: batched.splice(0), requests: writer.take() };
  }
  if (batched.length > 0) yield { keys: batched, requests: writer.take() };
}

/** It holds the lane until the target has answered, so no client of this server sees a key that has moved already. */
function migrate(engine: EngineCore, targets: Targets, client: HostClient, args: string[]): Reply {
  const migration = parseMigration(args);
  // A node of a cluster takes a key of a slot that it is importing only from RESTORE-ASKING.
  const batches = batchesOf(
    client,
    migration,
    engine.settings.values["cluster-enabled"] ? "RESTORE-ASKING" : "RESTORE",
  );
  let batch = batches.next();
  if (batch.done) return NO_KEY;
  const accepted: string[] = [];
  let firstRefusal: ReplyError | undefined;
  try {
    targets.use(migration.destination, (target) => {
      for (; !batch.done; batch = batches.next()) {
        target.write(batch.value.requests);
        for (const key of batch.value.keys) {
          const refusal = target.readRefusal();
          if (refusal === undefined) accepted.push(key);
          firstRefusal ??= refusal;
        }
      }
    });
  } finally {
    // Whatever went wrong later, the target has these.
    if (!migration.keepsKeys) deleteMovedKeys(client, accepted);
  }
  return firstRefusal ?? OK;
}

export const migrationCommands = (engine: EngineCore, targets: Targets): GroupedSpec[] =>
  defineCommands("generic", [
    {
      name: "migrate",
      summary: "Moves keys to another server. Other clients wait until that has answered.",
      syntax:
        "host port key destination-db timeout [COPY] [REPLACE] [AUTH password | AUTH2 username password] [KEYS key...]",
      arity: -6,
      flags: ["write"],
      isSecret: (args, index) => followingWord("auth", 1)(args, index) || followingWord("auth2", 2)(args, index),
      keys: MIGRATE_KEYS,
      categories: ["keyspace", "dangerous"],
      isReversible: false,
      run: (client, args) => migrate(engine, targets, client, args),
    },
  ]);
