import type { SettingValues } from "@onelane/engine/host";
import type { ReplicationState } from "../state.js";
import type { PrimarySocket } from "./primary-socket.js";

/** With an offset, a full sync follows. Without, the stream goes on from where this node is. */
export interface Offer {
  readonly id: string;
  readonly offset: number | undefined;
}

/** Logs in, and asks for the stream from where this node's history ends. */
export async function shakeHands(
  primary: PrimarySocket,
  values: SettingValues,
  history: ReplicationState,
): Promise<Offer> {
  const ask = (name: string, ...args: (string | number)[]) => {
    primary.send(name, ...args);
    return primary.readLine();
  };
  const pong = await ask("PING");
  if (!/^(?:\+|-NOAUTH|-NOPERM)/.test(pong)) throw new Error(`it answered PING with ${pong}`);
  if (values.masterauth !== "") {
    const reply = await ask("AUTH", ...[values.masteruser, values.masterauth].filter((word) => word !== ""));
    // The rest of the error could repeat the password.
    if (reply !== "+OK") throw new Error(`it refused masteruser and masterauth with ${reply.split(" ")[0]}`);
  }
  // A primary that does not know one of these can still be followed.
  const port = (values["tls-replication"] && values["tls-port"]) || values.port;
  await ask("REPLCONF", "listening-port", values["replica-announce-port"] || port);
  if (values["replica-announce-ip"] !== "") await ask("REPLCONF", "ip-address", values["replica-announce-ip"]);
  await ask("REPLCONF", "capa", "eof", "capa", "psync2");

  const hasPlace = history.backlog !== undefined;
  const reply = await (hasPlace ? ask("PSYNC", history.id, history.offset + 1) : ask("PSYNC", "?", -1));
  const full = /^\+FULLRESYNC (\w{40}) (\d{1,15})$/.exec(reply);
  if (full !== null) return { id: full[1], offset: Number(full[2]) };
  const partial = /^\+CONTINUE(?: (\w{40}))?$/.exec(reply);
  if (partial !== null && hasPlace) return { id: partial[1] ?? history.id, offset: undefined };
  throw new Error(`it answered PSYNC with ${reply}`);
}
