// The driver logs in however the server asks it to. This holds the server to `channel_binding` and `require_auth`.
import type { Duplex } from "node:stream";
import type { Client } from "pg";
import { messageOf } from "../../errors.js";
import type { Parameters } from "./parameters.js";

const METHODS = ["none", "password", "md5", "scram-sha-256", "gss", "sspi", "oauth"];
const BOUND_SCRAM = "SCRAM-SHA-256-PLUS";

/** The server did not log in as it had to. Another route would only give it a second chance. */
export class LoginRefusal extends Error {}

export interface LoginPolicy {
  readonly methods: readonly string[];
  readonly needsBinding: boolean;
}

export function loginPolicy({ require_auth, channel_binding }: Parameters): LoginPolicy {
  const needsBinding = channel_binding === "require";
  if (require_auth === undefined) return { methods: METHODS, needsBinding };
  const words = require_auth.split(",");
  const sign = require_auth.startsWith("!") ? "!" : "";
  if (!words.every((word) => METHODS.some((method) => word === sign + method)))
    throw new Error(`require_auth must list some of ${METHODS.join(", ")}, with a ! before all of them or none`);
  const isListed = (method: string) => words.includes(sign + method);
  return { methods: METHODS.filter((method) => (sign === "" ? isListed(method) : !isListed(method))), needsBinding };
}

/** Connects, unless the server asks for what the policy forbids. No password, or proof of one, is sent then. */
export async function logIn(client: Client, { methods, needsBinding }: LoginPolicy): Promise<void> {
  const { connection } = client;
  let refusal: LoginRefusal | undefined;
  let hasAuthenticated = false;

  function refuse(why: string): void {
    refusal ??= new LoginRefusal(why);
    connection.stream.destroy();
  }
  function check(method: string, what: string, isBound = false): void {
    if (!methods.includes(method)) refuse(`The server ${what}, which require_auth forbids`);
    else if (needsBinding && !isBound)
      refuse(`channel_binding=require, but the server ${what}, with no binding to TLS`);
  }
  function checkPassword(method: string, what: string): void {
    check(method, what);
    hasAuthenticated = true;
  }

  // The driver adds its listeners as it connects, so these run first, and it finds the socket closed.
  connection.on("authenticationCleartextPassword", () =>
    checkPassword("password", "asks for a password in clear text"),
  );
  connection.on("authenticationMD5Password", () => checkPassword("md5", "asks for an MD5 password"));
  connection.on("authenticationSASL", ({ mechanisms }: { mechanisms: string[] }) =>
    check("scram-sha-256", "asks for SCRAM", Boolean(client.ssl) && mechanisms.includes(BOUND_SCRAM)),
  );
  // Only this last message proves that the server knows the password. The driver checks it, but does not miss it.
  connection.on("authenticationSASLFinal", () => {
    hasAuthenticated = true;
  });
  connection.once("readyForQuery", () => hasAuthenticated || check("none", "did not authenticate"));
  catchParserErrors(client, (error) => refuse(`The driver does not support what the server sent: ${messageOf(error)}`));

  await client.connect().catch((error) => {
    throw refusal ?? error;
  });
  if (refusal !== undefined) throw refusal;
}

/**
 * The driver's parser throws inside a listener of the socket when it meets a method that it lacks, such as GSSAPI.
 * That would end the process.
 */
function catchParserErrors({ connection }: Client, onError: (error: unknown) => void): void {
  const driver = connection as typeof connection & { attachListeners(stream: Duplex): void };
  const attach = driver.attachListeners.bind(driver);
  driver.attachListeners = (stream) => {
    attach(stream);
    const parse = stream.listeners("data").at(-1) as (bytes: Buffer) => void;
    stream.on("data", (bytes: Buffer) => {
      try {
        parse(bytes);
      } catch (error) {
        onError(error);
      }
    });
    stream.off("data", parse);
  };
}
