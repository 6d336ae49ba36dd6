import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryDir } from "./server.js";

const REQUEST = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -addext subjectAltName=IP:127.0.0.1";

/** A certificate, self-signed unless it has an issuer, with the flags of a server that shows it and trusts it alone. */
export function makeCertificate(name, issuer = undefined) {
  const dir = temporaryDir();
  const [keyFile, certFile] = [join(dir, "key"), join(dir, "certificate")];
  const signing = issuer ? ["-CA", issuer.certFile, "-CAkey", issuer.keyFile] : [];
  const request = [...REQUEST.split(" "), ...signing, "-subj", `/CN=${name}`, "-keyout", keyFile, "-out", certFile];
  execFileSync("openssl", request, { stdio: "pipe" });
  const flags = ["--tls-cert-file", certFile, "--tls-key-file", keyFile, "--tls-ca-cert-file", certFile];
  return { key: readFileSync(keyFile), cert: readFileSync(certFile), keyFile, certFile, flags };
}
