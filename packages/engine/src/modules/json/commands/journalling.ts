import { err } from "../../../base/protocol/errors.js";
import { STRING_BYTES_MAX } from "../../../base/text/bytes.js";
import type { Client } from "../../../lane/dispatch/client.js";
import { pathsTo } from "../path/places.js";
import type { Match } from "../path/select.js";
import type { Path } from "../path/syntax.js";

const TOO_LONG = err(`The paths of the places that one command changes may have ${STRING_BYTES_MAX} bytes`);

/** A write at one path of one key. */
export interface Change {
  readonly key: string;
  readonly path: Path;
  /** The name of the command, which is also that of its event. */
  readonly event: string;
  /** The arguments that follow the path when the change is journalled. */
  readonly operands: readonly string[];
  /** The request cannot be journalled as it came, whatever its path. */
  readonly isRewritten?: boolean;
  /** The path names a new member, and the target is the object that gets it. */
  readonly addsMember?: boolean;
}

/**
 * Journals the places that a filter has found instead of the filter, which may find others in another release, on a
 * Redis replica or with other Unicode tables. Call this after the last check and before the first change.
 */
export function journalPlaces(client: Client, change: Change, targets: readonly Match[]): void {
  const { key, path, event, operands, isRewritten, addsMember } = change;
  const { journal, room } = client.db.shared;
  if (!(path.dependsOnDialect || isRewritten) || !journal.isRecording || targets.length === 0) return;
  const paths = pathsTo(targets, path, addsMember);
  const bytesEach = operands.reduce((bytes, operand) => bytes + operand.length, key.length);
  const bytes = paths.reduce((sum, text) => sum + text.length + bytesEach, 0);
  if (paths.length > 1 && bytes > STRING_BYTES_MAX) throw TOO_LONG;
  room.reserveScratch(bytes);
  for (const text of paths) client.journalAs(event.toUpperCase(), [key, text, ...operands]);
}
