// What is decided before PostgreSQL runs a query. A few lines of its protocol stand in for the server.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { TLSSocket } from "node:tls";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { openStore } from "../src/index.js";
import { parametersOf } from "../src/stores/postgres/parameters.js";
import { tempDir } from "./support/ledger.js";
import { binDir, listen, makeCertificate, PASSWORD } from "./support/postgres.js";

beforeEach(() => {
  vi.stubEnv("HOME", tempDir());
  for (const name of Object.keys(process.env)) if (name.startsWith("PG")) vi.stubEnv(name, undefined);
});
afterEach(() => vi.unstubAllEnvs());

test.each([
  ["postgres://", {}],
  [
    "postgresql://me:p%40%2F@[::1]:5433/a%20b",
    { user: "me", password: "p@/", host: "::1", port: "5433", dbname: "a b" },
  ],
  ["postgres://me@corp:50%:#@db", { user: "me@corp", password: "50%:#", host: "db" }],
  ["postgres://me@/app?host=/run/db", { user: "me", host: "/run/db", dbname: "app" }],
  ["postgres://%2Frun%2Fdb/app?dbname=other", { host: "/run/db", dbname: "other" }],
  ["postgres://db?password=a#@b&sslmode=require", { host: "db", password: "a#@b", sslmode: "require" }],
])("%s is read as libpq's parameters", (url, parameters) => {
  expect(parametersOf(url)).toEqual(parameters);
});

test.each([
  ["?sslmod=require", "unknown parameter sslmod"],
  ["?constructor=1", "unknown parameter constructor"],
  [`?password=a&${PASSWORD}`, "Write & and ? in a password"],
  [`:1?${PASSWORD}@db/app`, "Write & and ? in a password"],
  [`:${PASSWORD}/@db/app`, "Write / and ? in a password"],
  [":5432,other:5432/app", "one host"],
  [",other/app", "only one host"],
  ["/app%00database%00other", "dbname must not hold %00"],
  ["?service=app", "service is not supported"],
  ["?schema=app", "search_path"],
  ["?passfile=secrets", "Set PGPASSFILE"],
  ["?replication=database", "replication is not supported"],
  ["?sslcertmode=require", "sslcertmode is not supported"],
  ["?channel_binding=", "must be one of"],
  ["?ssl=yes", "must be one of"],
])("a URL that ends in %s is refused", (ending, message) => {
  expect(() => parametersOf(`postgres://db${ending}`)).toThrow(message);
  expect(() => parametersOf(`postgres://db${ending}`)).not.toThrow(PASSWORD);
});

test.each([
  ["PGSERVICE", "app"],
  ["PGGSSENCMODE", "require"],
  ["PGREQUIREPEER", "postgres"],
  ["PGSSLCRLDIR", "lists"],
])("%s=%s is refused", (name, value) => {
  vi.stubEnv(name, value);
  expect(() => parametersOf("postgres://db")).toThrow(`${name} is not supported`);
});

function authentication(code, text = "") {
  const message = Buffer.concat([Buffer.from("R"), Buffer.alloc(8), Buffer.from(text)]);
  message.writeInt32BE(8 + text.length, 1);
  message.writeInt32BE(code, 5);
  return message;
}

const READY = Buffer.from("Z\0\0\0\x05I");
const LET_IN = Buffer.concat([authentication(0), READY]);
const BOUND = authentication(10, "SCRAM-SHA-256-PLUS\0SCRAM-SHA-256\0\0");

// Like the other tests of this store, these take openssl for granted where PostgreSQL is installed.
describe.skipIf(!binDir)("a login", () => {
  /** Answers the client's messages with `replies`. Gives the error, and what the client sent after its greeting. */
  async function logInTo(parameters, replies) {
    const { key, cert } = makeCertificate(tempDir(), "server");
    const received = [];
    const closings = [];
    const server = createServer(async (plain) => {
      await once(plain, "data");
      plain.write("S");
      const socket = new TLSSocket(plain, { isServer: true, key: readFileSync(key), cert: readFileSync(cert) });
      closings.push(new Promise((resolve) => socket.on("error", () => {}).on("close", resolve)));
      socket.on("data", (bytes) => {
        const reply = replies[received.push(bytes.toString()) - 1];
        if (reply) socket.write(reply);
        else socket.destroy();
      });
    });
    onTestFinished(() => void server.close());
    const url = `postgres://me:${PASSWORD}@127.0.0.1:${await listen(server)}/app?${parameters}`;
    const { message } = await openStore(url).catch((error) => error);
    await Promise.all(closings);
    return { message, sent: received.slice(1) };
  }

  test.each([
    ["channel_binding=require", "asks for a password in clear text", authentication(3)],
    ["channel_binding=require", "asks for an MD5 password", authentication(5, "salt")],
    ["channel_binding=require", "asks for SCRAM", authentication(10, "SCRAM-SHA-256\0\0")],
    ["channel_binding=require", "did not authenticate", LET_IN],
    ["channel_binding=require", "did not authenticate", READY],
    ["require_auth=scram-sha-256", "asks for a password in clear text", authentication(3)],
    ["require_auth=!password", "asks for a password in clear text", Buffer.concat([authentication(3), LET_IN])],
    ["sslmode=require", "does not support what the server sent", authentication(7)],
  ])("under %s sends nothing, and fails with %j", async (parameters, why, reply) => {
    expect(await logInTo(parameters, [reply])).toEqual({ message: expect.stringContaining(why), sent: [] });
  });

  test("is bound to TLS by default", async () => {
    expect((await logInTo("sslmode=require", [BOUND])).sent).toEqual([expect.stringContaining("p=tls-server-end")]);
  });

  test.each(["channel_binding=require", "require_auth=scram-sha-256"])(
    "under %s is refused if the server breaks SCRAM off",
    async (parameters) => {
      expect((await logInTo(parameters, [BOUND, LET_IN])).message).toContain("did not authenticate");
    },
  );

  test("does not begin if require_auth is mistyped", async () => {
    for (const list of ["scram", "md5,!none"])
      expect((await logInTo(`require_auth=${list}`, [])).message).toContain("require_auth must list");
  });
});
