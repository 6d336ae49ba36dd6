// What a server holds, and what each kind of stop may lose, by the promises of docs/durability.md and docs/scaling.md.
// It uses none of the product's code. Data is a Map from "<database> <key>" or "library <name>" to a value, and is
// never changed in place, so that a save is just a reference to it.

/** The effect of each command on a copy of the data. `at` gives a key's name in the selected database. */
const EFFECTS = {
  INCRBY: (data, at, key, by) => data.set(at(key), String(Number(data.get(at(key)) ?? 0) + by)),
  APPEND: (data, at, key, text) => data.set(at(key), (data.get(at(key)) ?? "") + text),
  RPUSH: (data, at, key, item) => data.set(at(key), [...(data.get(at(key)) ?? []), item]),
  LPOP(data, at, key) {
    const rest = data.get(at(key))?.slice(1) ?? [];
    if (rest.length > 0) data.set(at(key), rest);
    else data.delete(at(key));
  },
  HINCRBY(data, at, key, field, by) {
    const hash = data.get(at(key)) ?? {};
    data.set(at(key), { ...hash, [field]: String(Number(hash[field] ?? 0) + by) });
  },
  DEL: (data, at, key) => data.delete(at(key)),
  FLUSHALL(data) {
    for (const name of data.keys()) if (!name.startsWith("library ")) data.delete(name);
  },
  FUNCTION(data, _at, action, _replace, code) {
    if (action === "LOAD") data.set(libraryName(code), code);
    else for (const name of data.keys()) if (name.startsWith("library ")) data.delete(name);
  },
};

export const libraryName = (code) => `library ${/name=(\w+)/.exec(code)[1]}`;

export class NodeModel {
  /** What clients see. */
  data = new Map();
  /** What a start may find in the folder. There are several only where a job raced with a stop or with writes. */
  stored = [this.data];
  /** Work in the background, and what it may leave in the folder: `{ outcomes, takesWrites }`. */
  job;
  appendonly;
  hasSavePoints;

  /** The server has acknowledged these commands. */
  write(db, commands) {
    const data = new Map(this.data);
    for (const [name, ...args] of commands) EFFECTS[name](data, (key) => `${db} ${key}`, ...args);
    this.data = data;
    if (this.appendonly || (this.hasSavePoints && commands[0][0] === "FLUSHALL")) this.save();
    else if (this.job?.takesWrites) this.job.outcomes.push(data);
  }

  save() {
    this.stored = [this.data];
    this.job = undefined;
  }

  /** BGSAVE writes the data as it is now. Beside a log it changes nothing that a start would find. */
  beginSave() {
    if (!this.appendonly) this.job = { outcomes: [this.data], takesWrites: false };
  }

  /** While the log is off, BGREWRITEAOF stores the data once, as it is at some moment before the job ends. */
  beginCompaction() {
    if (!this.appendonly) this.job = { outcomes: [this.data], takesWrites: true };
  }

  /** The store keeps the old data until it has all of the new. With the log off, a sync stores nothing. */
  sync(primary) {
    this.data = primary.data;
    if (this.appendonly) this.job = { outcomes: [this.data], takesWrites: false };
  }

  finishJob() {
    this.stored = this.job?.outcomes ?? this.stored;
    this.job = undefined;
  }

  /** Turning the log on stores the data, and turning it off leaves the store complete. */
  switchLog() {
    this.appendonly = !this.appendonly;
    this.save();
  }

  stop(signal) {
    if (signal === "SIGTERM" && (this.appendonly || this.hasSavePoints)) this.save();
    this.stored = [...this.stored, ...(this.job?.outcomes ?? [])];
    this.job = undefined;
  }

  /** A start has shown which of `stored` the folder holds. */
  load(data) {
    this.data = data;
    this.save();
  }
}
