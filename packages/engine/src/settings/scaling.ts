import { setting } from "./definition.js";
import { InvalidSetting, integer, type Kind, oneOf, text, yesNo } from "./kinds.js";

const port = integer(0, 65535);

/** These go into lines that clients split at spaces and commas. */
const hostName: Kind<string> = {
  ...text,
  hint: "host",
  parse(value) {
    if (/^[\w.:%-]{0,255}$/.test(value)) return value;
    throw new InvalidSetting("argument must be a host name or an IP address");
  },
};

export const CLUSTER_SETTINGS = {
  "cluster-enabled": setting(
    yesNo,
    "no",
    "Whether this node presents itself as a cluster that owns every slot, and enforces a cluster's rules.",
    { isImmutable: true },
  ),
  "cluster-announce-ip": setting(hostName, "", "The address given to cluster clients. Empty is the one they came to."),
  "cluster-announce-port": setting(port, "0", "The port given to them. 0 is the one they came to."),
  "cluster-announce-tls-port": setting(port, "0", "The same for those that came to tls-port."),
  "cluster-announce-hostname": setting(hostName, "", "The host name given to them."),
  "cluster-preferred-endpoint-type": setting(
    oneOf("ip", "hostname", "unknown-endpoint"),
    "ip",
    "Which of these they are told to connect to.",
  ),
};
