import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { newSession } from "../../engine/test/support/harness.js";
import { protectedModeRefusal } from "../src/access/protected-mode.js";
import { Configuration } from "../src/config/configuration.js";
import { BINARY, freePort, launch, runBinary, temporaryDir } from "./support/server.js";
import { connect } from "./support/wire.js";

function folderWith(files) {
  const dir = temporaryDir();
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text, { mode: 0o640 });
  }
  return dir;
}

/** Reads main.conf and then the flags, and returns a way to look settings up. */
function read(files, ...flags) {
  const { settings } = new Configuration(folderWith(files)).readArguments(["main.conf", ...flags]);
  return (...names) => names.map((name) => settings.format(name));
}

const launchIn = (dir, flags = []) =>
  launch(flags, { dir, command: [process.execPath, BINARY, join(dir, "main.conf")] });

async function converse(client, lines) {
  const replies = [];
  for (const line of lines) replies.push(await client.send(line));
  return replies;
}

describe("reading", () => {
  const CLEAN = '# A comment\nmaxmemory 2mb\n\nrequirepass "a b\\x21"\nsave 900 1\nsave 300 10\n';

  test.each([
    ["as it is", CLEAN],
    ["with CRLF", CLEAN.replaceAll("\n", "\r\n")],
    ["with CR", CLEAN.replaceAll("\n", "\r")],
    ["with a byte-order mark", `\ufeff${CLEAN}`],
    ["with tabs and indents", CLEAN.replace(/^(\S+) /gm, "\t$1\t ")],
    ["in upper case", CLEAN.replace(/^[a-z]+|mb/gm, (word) => word.toUpperCase())],
    ["without a last line end", CLEAN.trimEnd()],
  ])("a file reads the same %s", (_form, text) => {
    expect(read({ "main.conf": text })("maxmemory", "requirepass", "save")).toEqual([
      "2097152",
      "a b!",
      "900 1 300 10",
    ]);
  });

  test("flags override the file, in each form that redis-server takes", () => {
    const flags = ["--save", "--timeout 5", "--bind", "::1", "127.0.0.1", "--requirepass", "--odd"];
    const values = read({ "main.conf": "timeout 1\nsave 1 1" }, ...flags)("save", "timeout", "bind", "requirepass");
    expect(values).toEqual(["", "5", "::1 127.0.0.1", "--odd"]);
  });

  test.each(['""', "''"])("%s from an argument array empties a list, and is kept in a password", (marks) => {
    const values = read({ "main.conf": "save 1 1" }, "--save", marks, "--requirepass", marks)("save", "requirepass");
    expect(values).toEqual(["", marks]);
  });

  test("included files are read in place, in order of name", () => {
    const files = {
      "main.conf": "timeout 1\ninclude conf.d/*.conf\ninclude none/*\nmaxclients 9",
      "conf.d/b.conf": "timeout 3\nmaxclients 3",
      "conf.d/a.conf": "timeout 2\ndatabases 2",
      "conf.d/.hidden.conf": "nonsense",
    };
    expect(read(files)("timeout", "databases", "maxclients")).toEqual(["3", "2", "9"]);
  });

  test.each([
    ["maxmemroy 1mb", "Unknown setting 'maxmemroy'"],
    ["maxmemory lots", "Bad value for 'maxmemory'"],
    ["maxmemory=1mb", "Put a space after 'maxmemory'"],
    ["timeout 5 # seconds", "A comment needs a line of its own"],
    ["requirepass two words", "'requirepass' takes one value"],
    ['requirepass "open', "Unbalanced quotes"],
    ["timeout", "'timeout' needs a value"],
    ["import-mode yes", "only 'no' is supported"],
    ["loadmodule x.so", "cannot load modules"],
    ["loadmodule libgeojson.so", "cannot load modules"],
    ["include absent.conf", "Cannot read"],
    ["include main.conf", "includes itself"],
  ])("'%s' is refused with its file and line", (line, message) => {
    expect(() => read({ "main.conf": `port 1\n${line}` })).toThrow(new RegExp(`main.conf:2: .*${message}`));
  });

  test.each([
    "./modules/redisjson/rejson.so",
    "librejson.dylib",
    "redisjson.so",
    "json.so",
    "/usr/lib/valkey/libjson.so",
  ])("the module %s may be asked for, since JSON is built in", (path) => {
    expect(() => read({ "main.conf": `loadmodule ${path}` })).not.toThrow();
  });

  test.each(["/opt/redis-stack/lib/redisearch.so", "/usr/lib/valkey/libsearch.so", "redisearch.so MAXDOCTABLESIZE 9"])(
    "the module %s may be asked for, since search is built in",
    (path) => {
      expect(() => read({ "main.conf": `loadmodule ${path}` })).not.toThrow();
    },
  );

  test("the search module's arguments set its settings", () => {
    const valuesOf = read({ "main.conf": "loadmodule redisearch.so NOGC default_dialect 2 MAXSEARCHRESULTS -1" });
    expect(valuesOf("search-default-dialect", "search-max-search-results")).toEqual(["2", "-1"]);
  });

  test("UTF-16 is named as the cause", () => {
    expect(() => read({ "main.conf": Buffer.from("port 1", "utf16le") })).toThrow("UTF-16");
  });
});

test("CONFIG REWRITE changes only what differs, and a restart finds it all", async () => {
  const text = "# Mine\r\ninclude extra.conf\r\nmaxmemory 64mb\r\ntimeout 100\r\nhz 20\r\n";
  const dir = folderWith({ "extra.conf": "save 900 1\nmaxclients 50" });
  const file = join(dir, "main.conf");
  writeFileSync(file, text.replace("extra.conf", join(dir, "extra.conf")), { mode: 0o640 });
  const server = await launchIn(dir);
  const changes = [
    'CONFIG SET timeout 200 maxclients 60 save "5 5" proc-title-template "a\\"\\nport 1"',
    `ACL SETUSER u on >secret "~it's" (+config|get)`,
    "CONFIG REWRITE",
  ];
  const client = await server.connect();
  expect(await converse(client, changes)).toEqual(["+OK", "+OK", "+OK"]);
  const rewritten = readFileSync(file, "utf8");
  expect(rewritten).toMatch(/^# Mine\r\ninclude .*\r\nmaxmemory 64mb\r\ntimeout 200\r\nhz 20\r\n/);
  expect(statSync(file).mode & 0o777).toBe(0o640);
  await client.send("CONFIG REWRITE");
  expect(readFileSync(file, "utf8")).toBe(rewritten);
  await expect.poll(server.output).toContain("have no effect here: hz");

  const questions = ["ACL LIST", "CONFIG GET timeout maxclients proc-title-template"];
  const answers = await converse(client, questions);
  await server.stop();
  expect(await converse(await (await launchIn(dir)).connect(), questions)).toEqual(answers);
  expect(new Configuration(dir).readArguments([file]).settings.format("save")).toBe("5 5");
});

test("an ACL file is loaded whole or not at all, saved by hash, and leaves requirepass in force", async () => {
  const dir = folderWith({ "users.acl": "\ufeff# Staff\r\nUSER\tann on >secret ~* +get\r\n" });
  const file = join(dir, "users.acl");
  const server = await launch(["--aclfile", "users.acl", "--requirepass", "root"], { dir });
  const client = await server.connect();
  expect(await converse(client, ["PING", "AUTH ann secret", "GET k", "AUTH root", "ACL SAVE"])).toEqual([
    "-NOAUTH Authentication required.",
    "+OK",
    "nil",
    "+OK",
    "+OK",
  ]);
  expect(readFileSync(file, "utf8")).toMatch(/^user ann on sanitize-payload #[0-9a-f]{64} ~\* /);
  writeFileSync(file, "user bob on nopass\nuser eve on >half hunter2\n");
  const refusal = await client.send("ACL LOAD");
  expect(refusal).toMatch(/users.acl:2: .*Syntax error/);
  expect(refusal).not.toContain("hunter2");
  expect(await client.send("ACL USERS")).toBe('["ann", "default"]');
  const ann = await server.connect();
  await ann.send("AUTH ann secret");
  writeFileSync(file, "user ann on >secret ~* +ping\n");
  await client.send("ACL LOAD");
  expect(await converse(ann, ["PING", "GET k"])).toEqual(["+PONG", expect.stringMatching(/^-NOPERM/)]);
  writeFileSync(file, "user bob on nopass\n");
  expect(await converse(client, ["ACL LOAD", "ACL USERS"])).toEqual(["+OK", '["bob", "default"]']);
  expect(await ann.send("PING")).toBe("closed");
});

test("empty file names mean no such files, and a taken folder is refused with the way to do without one", async () => {
  const server = await launch(["--dbfilename", "", "--appendfilename", ""]);
  const refusal = expect.stringMatching(/^-ERR .*dbfilename is empty/);
  expect(await converse(await server.connect(), ["SAVE", "BGSAVE"])).toEqual([refusal, refusal]);
  await expect(launch([], { dir: server.dir })).rejects.toThrow(/in use .* --appendonly no/);
});

test("a renamed command goes by its new name only, and what it stored is loaded again", async () => {
  const dir = folderWith({
    "main.conf": 'rename-command SET put\nrename-command flushall ""\nrename-command MIGRATE ""',
  });
  const server = await launchIn(dir);
  const unknown = expect.stringMatching(/^-ERR unknown command/i);
  const lines = ["SET k v", "FLUSHALL", "PUT k v", `EVAL "return redis.call('FLUSHALL')" 0`];
  expect(await converse(await server.connect(), lines)).toEqual([
    unknown,
    unknown,
    "+OK",
    expect.stringContaining("Unknown"),
  ]);
  await server.stop();
  expect(await (await (await launchIn(dir)).connect()).send("GET k")).toBe('"v"');
});

test("daemonize returns once the server is ready, or with the reason why it is not", async () => {
  const dir = temporaryDir();
  const port = await freePort();
  const flags = [
    "--daemonize",
    "yes",
    "--bind",
    "127.0.0.1",
    "--port",
    port,
    "--dir",
    dir,
    "--pidfile",
    "pid",
    "--logfile",
    "log",
  ];
  expect(runBinary(...flags)).toEqual({ status: 0, output: "" });
  const pid = Number(readFileSync(join(dir, "pid"), "utf8"));
  onTestFinished(() => void (existsSync(join(dir, "pid")) && process.kill(pid, "SIGKILL")));
  expect(await (await connect(port)).send("INFO server")).toContain(`process_id:${pid}\\x0d`);
  expect(runBinary(...flags)).toEqual({ status: 1, output: expect.stringContaining("already in use") });
  process.kill(pid);
  await expect.poll(() => existsSync(join(dir, "pid")), { timeout: 30_000 }).toBe(false);
  expect(readFileSync(join(dir, "log"), "utf8")).toContain("Ready to accept connections tcp");
});

test.each([
  [{}, false, "DENIED"],
  [{}, true, undefined],
  [{ requirepass: "secret" }, false, undefined],
  [{ "protected-mode": "no" }, false, undefined],
])("protected mode with %j, for a peer whose being local is %s, says %s", (settings, isLocal, code) => {
  const { lane } = newSession({ settings });
  expect(protectedModeRefusal(lane, { isLocal })?.code).toBe(code);
});

test("with a small heap, writing for ever gets OOM, and deleting makes room again", async () => {
  const server = await launch(["--appendonly", "no"], {
    command: [process.execPath, "--max-old-space-size=64", BINARY],
  });
  const client = await server.connect();
  const script = "for i = 1, 200000 do redis.call('SET', i, string.rep('x', 1000) .. i) end";
  expect(await client.send("EVAL", script, 0)).toMatch(/^-OOM /);
  expect(await converse(client, ["STRLEN 1", "FLUSHALL", "SET k v"])).toEqual([":1001", "+OK", "+OK"]);
  expect(await client.send("SETRANGE bits 4000000 x")).toBe(":4000001");
  // A script needs a copy of each, where a client is sent the bitmap itself.
  const copies = await client.send("EVAL", "return redis.call('MGET', unpack(KEYS))", 30, ...Array(30).fill("bits"));
  expect(copies.slice(0, 5)).toBe("-OOM ");
});
