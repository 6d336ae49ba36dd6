import { execFileSync } from "node:child_process";
import { generateKeyPairSync, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import tls from "node:tls";
import { describe, expect, onTestFinished, test } from "vitest";
import { makeCertificate } from "./support/certificate.js";
import { freePort, hasProgram, launch, temporaryDir } from "./support/server.js";
import { speak } from "./support/wire.js";

const MEMORY = ["--appendonly", "no"];

const refusal = (name) =>
  `-ERR CONFIG SET failed (possibly related to argument '${name}') - Unable to update TLS configuration. Check server logs.`;

function fileOf(...parts) {
  const path = join(temporaryDir(), "file");
  writeFileSync(path, parts.join(""));
  return path;
}

function overwrite({ keyFile, certFile }, { key, cert }) {
  writeFileSync(keyFile, key);
  writeFileSync(certFile, cert);
}

async function launchTls(flags) {
  const port = await freePort();
  const server = await launch([...MEMORY, "--tls-port", port, ...flags]);
  const admin = await server.connect();
  const connect = (options = {}) => tls.connect({ host: "127.0.0.1", port, rejectUnauthorized: false, ...options });
  /** What a new connection agrees on, or undefined if its handshake fails. */
  async function handshake(options = {}) {
    const socket = connect(options);
    const read = () => ({ name: socket.getPeerCertificate().subject.CN, cipher: socket.getCipher().name });
    const agreed = await once(socket, "secureConnect").then(read, () => undefined);
    socket.destroy();
    return agreed;
  }
  return { ...server, connect, handshake, set: (words) => admin.send(`CONFIG SET ${words}`) };
}

test("tls-auth-clients-user stops a start only if TLS is on", async () => {
  const flags = [...MEMORY, "--tls-auth-clients-user", "CN", "--tls-ca-cert-dir", temporaryDir()];
  await launch(flags);
  await expect(launch([...flags, "--tls-port", await freePort()])).rejects.toThrow("the default user's rights");
});

test("the files are needed only once something uses TLS", async () => {
  const client = await (await launch(MEMORY)).connect();
  expect(await client.send("CONFIG SET tls-cert-file absent")).toBe("+OK");
  for (const name of ["tls-replication", "tls-cluster"])
    expect(await client.send(`CONFIG SET ${name} yes`)).toBe(refusal(name));
  await expect(launch([...MEMORY, "--tls-replication", "yes"])).rejects.toThrow("TLS needs the setting tls-cert-file");
});

describe.runIf(hasProgram("openssl", "the TLS tests"))("with certificates", () => {
  test.each([
    ["yes", ["+PONG", "closed", "closed"]],
    ["optional", ["+PONG", "+PONG", "closed"]],
    ["no", ["+PONG", "+PONG", "+PONG"]],
  ])("tls-auth-clients %s decides on a known certificate, none, and an unknown one", async (policy, expected) => {
    const [known, unknown] = ["known", "unknown"].map((name) => makeCertificate(name));
    const server = await launchTls(["--tls-auth-clients", policy, ...known.flags]);
    const ping = ({ key, cert }) => speak(server.connect({ key, cert })).send("PING");
    expect([await ping(known), await ping({}), await ping(unknown)]).toEqual(expected);
  });

  test("naming any file again renews the certificate on every thread, and open connections stay", async () => {
    const own = makeCertificate("first");
    const server = await launchTls(["--io-threads", 3, "--tls-auth-clients", "no", ...own.flags]);
    const early = speak(server.connect());
    expect(await early.send("PING")).toBe("+PONG");
    const paths = { "tls-cert-file": own.certFile, "tls-key-file": own.keyFile, "tls-ca-cert-file": own.certFile };
    for (const [name, path] of Object.entries(paths)) {
      overwrite(own, makeCertificate(name));
      expect(await server.set(`${name} ${path}`)).toBe("+OK");
      const agreed = await Promise.all(Array.from({ length: 20 }, () => server.handshake()));
      expect(new Set(agreed.map((each) => each.name))).toEqual(new Set([name]));
    }
    expect(await early.send("PING")).toBe("+PONG");
  });

  test("a new authority shuts out the clients of the old one, even those that resume a session", async () => {
    const [old, next] = ["old", "next"].map((name) => makeCertificate(name));
    const server = await launchTls(old.flags);
    const ping = ({ key, cert }, session = undefined) => speak(server.connect({ key, cert, session })).send("PING");
    const first = server.connect({ key: old.key, cert: old.cert });
    speak(first);
    const [session] = await once(first, "session");
    expect(await ping({}, session)).toBe("+PONG");
    expect(await server.set(`tls-ca-cert-file ${next.certFile}`)).toBe("+OK");
    expect([await ping(next), await ping(old), await ping(old, session), await ping({})]).toEqual([
      "+PONG",
      "closed",
      "closed",
      "closed",
    ]);
  });

  test("what cannot be used is refused, and the old certificate stays", async () => {
    const [own, next] = ["own", "next"].map((name) => makeCertificate(name));
    const server = await launchTls(["--tls-auth-clients", "optional", ...own.flags]);
    const otherType = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
    const der = fileOf();
    writeFileSync(der, new X509Certificate(own.cert).raw);
    const noAuthorities = [fileOf("junk"), fileOf(), der, own.keyFile, fileOf(own.cert, next.cert.subarray(0, 200))];
    for (const [name, values] of Object.entries({
      "tls-cert-file": ["absent", next.certFile, der],
      "tls-key-file": [next.keyFile, fileOf(otherType), own.certFile],
      "tls-ca-cert-file": noAuthorities,
      "tls-ciphers": ["junk", "TLS_AES_128_GCM_SHA256"],
      "tls-ciphersuites": ["junk", "TLS_junk"],
      "tls-protocols": ["junk"],
    })) {
      for (const value of values) expect(await server.set(`${name} ${value}`), value).toBe(refusal(name));
    }
    expect(await server.set(`tls-protocols TLSv1.3`)).toBe("+OK");
    writeFileSync(own.certFile, "junk");
    expect(await server.set(`timeout 7 tls-cert-file ${own.certFile}`)).toBe(refusal("tls-cert-file"));
    await expect.poll(server.output).toContain("Cannot read tls-cert-file: it holds no certificate in PEM");

    const pair = `tls-cert-file ${next.certFile} tls-key-file ${next.keyFile} tls-ca-cert-file ${next.certFile}`;
    expect(await server.set(`${pair} maxclients 2000000000`)).toMatch(/^-ERR .*'maxclients'/);
    expect((await server.handshake()).name).toBe("own");
    expect(await server.set(pair)).toBe("+OK");
    expect((await server.handshake()).name).toBe("next");
  });

  test("a pipe is refused, since reading it would hold up every client", async () => {
    const pipe = join(temporaryDir(), "pipe");
    execFileSync("mkfifo", [pipe]);
    const server = await launchTls(makeCertificate("own").flags);
    expect(await server.set(`tls-ca-cert-file ${pipe}`)).toBe(refusal("tls-ca-cert-file"));
    const plain = await (await launch([...MEMORY, "--tls-cert-file", pipe])).connect();
    expect(await plain.send("CONFIG SET tls-cluster yes")).toBe(refusal("tls-cluster"));
  });

  test("a CA file that is no PEM stops the start", async () => {
    const flags = [...makeCertificate("own").flags, "--tls-ca-cert-file", fileOf("junk")];
    await expect(launchTls(flags)).rejects.toThrow("Cannot read tls-ca-cert-file: it holds no certificate in PEM");
  });

  test("the ciphers of one version leave the other alone, and only the versions that are named work", async () => {
    const [suite, cipher] = ["TLS_CHACHA20_POLY1305_SHA256", "ECDHE-ECDSA-CHACHA20-POLY1305"];
    const { flags } = makeCertificate("own");
    const server = await launchTls([...flags, "--tls-auth-clients", "no", "--tls-ciphersuites", suite]);
    const ciphers = () =>
      Promise.all(["TLSv1.2", "TLSv1.3"].map(async (maxVersion) => (await server.handshake({ maxVersion }))?.cipher));
    expect(await ciphers()).toEqual([expect.stringContaining("AES"), suite]);
    expect(await server.set(`tls-ciphers ${cipher}`)).toBe("+OK");
    expect(await ciphers()).toEqual([cipher, suite]);

    const gapped = await launchTls([...flags, "--tls-auth-clients", "no", "--tls-protocols", "TLSv1.1 TLSv1.3"]);
    expect(await gapped.handshake({ maxVersion: "TLSv1.2" })).toBeUndefined();
    expect(await gapped.handshake()).toBeDefined();
  });

  test("an intermediate in the CA file is sent, though clients are not checked", async () => {
    const root = makeCertificate("root");
    const middle = makeCertificate("middle", root);
    const { flags } = makeCertificate("leaf", middle);
    const authorities = fileOf("A comment\n", middle.cert, root.cert);
    const server = await launchTls([...flags, "--tls-auth-clients", "no", "--tls-ca-cert-file", authorities]);
    expect((await server.handshake({ ca: root.cert, rejectUnauthorized: true }))?.name).toBe("leaf");
  });

  test.each([
    ["tls-replication", "REPLICAOF HOST PORT"],
    ["tls-cluster", "MIGRATE HOST PORT key 0 10000"],
  ])("under %s the peer gets its name, and the certificate that was last loaded", async (setting, command) => {
    const [own, theirs, renewed, client] = ["own", "theirs", "renewed", "client"].map((name) => makeCertificate(name));
    const flags = [...own.flags, "--tls-ca-cert-file", theirs.certFile, `--${setting}`, "yes"];
    const admin = await (await launch([...MEMORY, ...flags])).connect();
    await admin.send("SET key value");
    async function seenBy(host) {
      const peer = tls.createServer({
        key: theirs.key,
        cert: theirs.cert,
        requestCert: true,
        rejectUnauthorized: false,
      });
      onTestFinished(() => void peer.close());
      await once(peer.listen(0, "127.0.0.1"), "listening");
      const reply = admin.send(command.replace("HOST", host).replace("PORT", peer.address().port));
      const [socket] = await once(peer, "secureConnection");
      const seen = [socket.servername, socket.getPeerCertificate().subject.CN];
      socket.destroy();
      await reply;
      return seen;
    }

    overwrite(own, renewed);
    expect(await seenBy("localhost")).toEqual(["localhost", "own"]);
    expect(await admin.send(`CONFIG SET tls-cert-file ${own.certFile}`)).toBe("+OK");
    writeFileSync(own.certFile, "junk");
    expect(await admin.send(`CONFIG SET tls-cert-file ${own.certFile}`)).toBe(refusal("tls-cert-file"));
    expect(await seenBy("127.0.0.1")).toEqual([false, "renewed"]);
    await admin.send(`CONFIG SET tls-client-cert-file ${client.certFile} tls-client-key-file ${client.keyFile}`);
    expect(await seenBy("127.0.0.1")).toEqual([false, "client"]);
  });
});
