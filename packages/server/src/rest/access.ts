// How a server that is started for a test, on free ports, tells its clients where REST is.
import { randomBytes } from "node:crypto";
import { fromByteString, type Settings, type SettingValues } from "@onelane/engine/border";
import { reachableAddress } from "../address.js";
import type { Endpoint } from "../channel/messages.js";

/** When ports are chosen automatically, having a token turns REST on. A token that the user gave is kept. */
export function turnRestOn(settings: Settings): void {
  if (settings.values["rest-token"] === "") settings.set("rest-token", randomBytes(24).toString("base64url"));
}

export function restAccessOf(endpoints: readonly Endpoint[], values: SettingValues) {
  const rest = endpoints.find(({ kind }) => kind === "rest");
  return (
    rest && { url: `http://${reachableAddress(rest.host, rest.port)}`, token: fromByteString(values["rest-token"]) }
  );
}
