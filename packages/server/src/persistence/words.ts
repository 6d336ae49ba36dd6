import { fromByteString, type SettingValues, showAddress } from "@onelane/engine/border";
import { OPENED_MARK } from "@onelane/persist/internal";

const MIB = 2 ** 20;

export const showBytes = (bytes: number) => `${Number((bytes / MIB).toFixed(1))} MiB`;

/** Where the server listens, as a second one on the same store is told. */
export function describeAddress(
  { bind, port, "tls-port": tlsPort, unixsocket }: SettingValues,
  isOpened: boolean,
): string {
  const host = bind[0]?.replace(/^-/, "");
  if (host === undefined || !(port || tlsPort)) return fromByteString(unixsocket);
  return showAddress(host, port || tlsPort) + (isOpened ? OPENED_MARK : "");
}

function policyRisk(values: SettingValues): string {
  switch (values.appendfsync) {
    case "always":
      return "neither a crash nor a power failure loses an acknowledged write";
    case "everysec":
      return "a crash loses no acknowledged write, and a power failure loses about the last second";
    case "no":
      return "a crash loses no acknowledged write, and a power failure loses what the system had not yet flushed";
    case "async":
      return (
        `a crash loses the writes still on their way to the store, up to ${showBytes(values["store-backlog-limit"])}, ` +
        "and a power failure loses about one second more"
      );
  }
}

/** What the settings can lose, in plain words. `storeName` is that of the store being logged to, if any. */
export function describeRisk(
  values: SettingValues,
  storeName: string | undefined,
  dumpPath: string | undefined,
): string {
  if (storeName !== undefined) {
    return `Writes are logged to ${storeName} (appendfsync ${values.appendfsync}): ${policyRisk(values)}`;
  }
  if (values.save.length === 0 || dumpPath === undefined) {
    const lack = values.save.length === 0 ? "no save points" : "no RDB file";
    return `Data is kept in memory only (appendonly no, and ${lack}): stopping the server loses every write`;
  }
  const points = values.save.map(({ seconds, changes }) => `${seconds} s after ${changes} changes`).join(", ");
  return (
    `Data is saved to ${dumpPath} on stopping and at save points (appendonly no): ` +
    `a crash or a power failure loses every write since the last save, which comes every ${points}`
  );
}
