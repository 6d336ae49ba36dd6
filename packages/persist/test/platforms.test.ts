// Other systems, simulated by what their calls return.
import * as fs from "node:fs";
import * as fsPromises from "node:fs/promises";
import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { attach, checkStore, copyStore, openStore } from "../src/index.js";
import { renameFile } from "../src/internal.js";
import { entriesIn, Ledger, tempDir } from "./support/ledger.js";

vi.mock("node:fs", { spy: true });
vi.mock("node:fs/promises", { spy: true });
// Waits for a lease or a rename take a tenth of the time.
vi.mock("node:timers/promises", async (original) => {
  const timers = await original();
  return { ...timers, setTimeout: (ms) => timers.setTimeout(ms / 10) };
});
/** The functions as they were before the spies took their place. */
const real = vi.hoisted(() => ({ ...process.getBuiltinModule("node:fs") }));

afterEach(() => {
  vi.resetAllMocks();
  vi.unstubAllEnvs();
});

function beOn(platform) {
  const before = process.platform;
  Object.defineProperty(process, "platform", { value: platform });
  onTestFinished(() => void Object.defineProperty(process, "platform", { value: before }));
}

/** Starts on the store, adds the entry, compacts, and stops. */
async function addTo(dir, entry) {
  const [ledger, onError] = [new Ledger(), vi.fn()];
  const persistence = await attach(ledger, dir, { onError });
  ledger.add(entry);
  await persistence.flush();
  await persistence.compact();
  await persistence.close();
  expect(onError).not.toHaveBeenCalled();
  return ledger.entries;
}

test("a store starts twice where rmSync does nothing, as on Windows for a path that is not ASCII", async () => {
  const dir = join(tempDir(), "données");
  vi.mocked(fs.rmSync).mockImplementation(() => {});
  await addTo(dir, "a");
  expect(await addTo(dir, "b")).toEqual(["a", "b"]);
  expect(real.readdirSync(dir)).toEqual(["onelane.db", "onelane.db-history", "onelane.db-lock"]);
});

test("on Windows a rename is tried again while another program has the file, but not for ever", async () => {
  const [source, dir] = [tempDir(), tempDir()];
  await addTo(source, "a");
  const refuse = () => {
    throw Object.assign(new Error("operation not permitted"), { code: "EPERM" });
  };
  beOn("win32");
  vi.mocked(fs.renameSync).mockImplementationOnce(refuse);
  await copyStore(source, join(dir, "backup.db"));
  vi.mocked(fsPromises.rename).mockImplementationOnce(refuse);
  await renameFile(join(dir, "backup.db"), join(dir, "onelane.db"));
  expect(await entriesIn(dir)).toEqual(["a"]);
  vi.mocked(fsPromises.rename).mockImplementation(refuse);
  await expect(renameFile(join(dir, "onelane.db"), join(dir, "other.db"))).rejects.toThrow("not permitted");
});

test("a store works where an empty file has no inode of its own, as on exFAT under macOS", async () => {
  for (const [name, spy] of Object.entries({ statSync: fs.statSync, fstatSync: fs.fstatSync })) {
    vi.mocked(spy).mockImplementation((...args) => {
      const stats = real[name](...args);
      return stats?.size === 0n ? Object.assign(stats, { ino: 1n }) : stats;
    });
  }
  const dir = tempDir();
  await addTo(dir, "a");
  expect(await addTo(dir, "b")).toEqual(["a", "b"]);
});

test("under a long TMPDIR, two stores do not share a socket, and each keeps a second owner out", async () => {
  const dirs = [tempDir(), tempDir()];
  const long = join(tempDir(), "t".repeat(100));
  real.mkdirSync(long);
  vi.stubEnv("TMPDIR", long);
  beOn("darwin");
  for (const dir of dirs) await addTo(dir, "a");
  const stores = [await openStore(dirs[0]), await openStore(dirs[1])];
  await expect(openStore(dirs[0])).rejects.toThrow("is in use");
  for (const store of stores) await store.close();
});

describe("in a remote folder", () => {
  const NFS = 0x6969;
  const beRemote = () =>
    vi.mocked(fs.statfsSync).mockImplementation((path) => ({ ...real.statfsSync(path), type: NFS }));

  /** The files that a running owner has, without its lock or its socket: what another machine would see of it. */
  async function seenFromElsewhere() {
    const [dir, copy, ledger] = [tempDir(), tempDir(), new Ledger()];
    const persistence = await attach(ledger, dir);
    ledger.add("synced");
    await persistence.flush();
    ledger.add("appended");
    real.cpSync(dir, copy, { recursive: true });
    await persistence.close();
    return { dir: copy, ownerFile: join(copy, "onelane.db-owner") };
  }

  test("a store uses no shared memory, and its tools work once it has stopped", async () => {
    beRemote();
    const [dir, backup, ledger] = [tempDir(), tempDir(), new Ledger()];
    const persistence = await attach(ledger, dir);
    ledger.add("a");
    await persistence.compact();
    expect(real.readdirSync(dir).filter((name) => /-(wal|shm)$/.test(name))).toEqual(["onelane.db-wal"]);
    await expect(checkStore(dir)).rejects.toThrow("cannot be read while it is in use");
    await persistence.close();
    await copyStore(dir, backup);
    expect(await addTo(backup, "b")).toEqual(["a", "b"]);
  });

  test("a lease that is being renewed keeps everyone out, and one that a crash has left does not", async () => {
    beRemote();
    const { dir, ownerFile } = await seenFromElsewhere();
    const [owner, token] = real.readFileSync(ownerFile, "utf8").split("\n");
    let count = 1000;
    const renewal = setInterval(() => real.writeFileSync(ownerFile, `${owner}\n${token}\n${count++}\n`), 20);
    onTestFinished(() => clearInterval(renewal));
    await expect(openStore(dir)).rejects.toThrow(`is in use by another server, ${owner}`);
    vi.resetAllMocks(); // The host of a container sees the same folder as a local one.
    await expect(openStore(dir)).rejects.toThrow("is in use");
    await expect(checkStore(dir)).rejects.toThrow("is in use");
    clearInterval(renewal);
    beRemote();
    expect(await addTo(dir, "later")).toEqual(["synced", "appended", "later"]);
  });

  test("an owner for whom the folder is local keeps the other side out", async () => {
    const { dir, ownerFile } = await seenFromElsewhere();
    beRemote();
    await expect(openStore(dir)).rejects.toThrow(`if it has crashed, remove ${ownerFile}`);
    real.rmSync(ownerFile);
    expect(await entriesIn(dir)).toEqual(["synced", "appended"]);
  });

  test("an owner renews its lease, and writes nothing once another has taken it", async () => {
    beRemote();
    const [dir, ledger] = [tempDir(), new Ledger()];
    const persistence = await attach(ledger, dir, { onError() {} });
    const ownerFile = join(dir, "onelane.db-owner");
    const first = real.readFileSync(ownerFile, "utf8");
    await expect.poll(() => real.readFileSync(ownerFile, "utf8")).not.toBe(first);
    real.writeFileSync(ownerFile, "another\ntoken\n1\n");
    ledger.add("a");
    await expect(persistence.close()).rejects.toThrow("has taken over");
    expect(real.readFileSync(ownerFile, "utf8")).toBe("another\ntoken\n1\n");
  });
});
