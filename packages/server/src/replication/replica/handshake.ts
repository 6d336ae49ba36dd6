import type { SettingValues } from "@onelane/engine/border";
import type { ReplicationState } from "../state.js";
import { ONELANE_CAPABILITY } from "../wire.js";
import type { PrimarySocket } from "./primary-socket.js";

/** The primary's answer to PSYNC. With an offset, a full sync follows. Without one, the stream just continues. */
export interface Offer {
  readonly id: string;
  readonly offset: number | undefined;
}

/** The other end has answered, and said no. */
export class Refusal extends Error {}

/** The latest Valkey whose files can be loaded. Valkey sends expiring hash fields only to a replica that names one. */
const VALKEY_VERSION = "9.1.0";

/** Logs in, and asks for the stream from where our history ends. With `promotes`, it sends PSYNC FAILOVER. */
export async function shakeHands(
  primary: PrimarySocket,
  values: SettingValues,
  history: ReplicationState,
  promotes: boolean,
): Promise<Offer> {
  const ask = (name: string, ...args: (string | number)[]) => {
    primary.send(name, ...args);
    return primary.readLine();
  };
  const pong = await ask("PING");
  if (!/^(?:\+|-NOAUTH|-NOPERM)/.test(pong)) throw new Refusal(`it answered PING with ${pong}`);
  if (values.masterauth !== "") {
    const reply = await ask("AUTH", ...[values.masteruser, values.masterauth].filter((word) => word !== ""));
    // The rest of the error could repeat the password.
    if (reply !== "+OK") throw new Refusal(`it refused masteruser and masterauth with ${reply.split(" ")[0]}`);
  }
  // A primary that does not know one of these can still be followed.
  const port = (values["tls-replication"] && values["tls-port"]) || values.port;
  await ask("REPLCONF", "listening-port", values["replica-announce-port"] || port);
  if (values["replica-announce-ip"] !== "") await ask("REPLCONF", "ip-address", values["replica-announce-ip"]);
  await ask("REPLCONF", "capa", "eof", "capa", "psync2", "capa", ONELANE_CAPABILITY);
  await ask("REPLCONF", "version", VALKEY_VERSION);

  const hasPlace = history.backlog !== undefined;
  const place = hasPlace ? [history.id, history.offset + 1] : ["?", -1];
  let reply = await ask("PSYNC", ...place, ...(promotes ? ["FAILOVER"] : []));
  // An earlier try may have promoted the peer unknown to us. We follow it only if it has all of our writes.
  if (promotes && reply.includes("can't be sent to a master")) {
    const second = await ask("PSYNC", ...place);
    if (second.startsWith("+CONTINUE")) reply = second;
  }
  const full = /^\+FULLRESYNC (\w{40}) (\d{1,15})$/.exec(reply);
  if (full !== null) return { id: full[1], offset: Number(full[2]) };
  const partial = /^\+CONTINUE(?: (\w{40}))?$/.exec(reply);
  if (partial !== null && hasPlace) return { id: partial[1] ?? history.id, offset: undefined };
  throw new Refusal(`it answered PSYNC with ${reply}`);
}
