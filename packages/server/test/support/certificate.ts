import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { temporaryDir } from "./server.js";

const REQUEST = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -addext subjectAltName=IP:127.0.0.1";

/** A self-signed certificate, with the flags of a server that shows it and trusts it alone. */
export function makeCertificate(name) {
  const dir = temporaryDir();
  const [key, cert] = [join(dir, "key"), join(dir, "certificate")];
  execFileSync("openssl", [...REQUEST.split(" "), "-subj", `/CN=${name}`, "-keyout", key, "-out", cert], {
    stdio: "pipe",
  });
  const flags = ["--tls-cert-file", cert, "--tls-key-file", key, "--tls-ca-cert-file", cert];
  return { key: readFileSync(key), cert: readFileSync(cert), flags };
}
