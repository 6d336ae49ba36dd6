import type { Client } from "./client.js";

/** A client as a host sees it: what the host may set, read and call. */
export type HostClient = Pick<Client, "protocol" | "atomicChoice" | "restriction"> &
  Readonly<Pick<Client, Identity | Condition | "stateBytes" | "lastActiveAtMs" | "traffic" | Action>>;

type Identity = "id" | "connection" | "class" | "link" | "role" | "dbIndex";
type Condition = "needsAuth" | "isWaiting" | "isClosing" | "isEvictable" | "isInExec" | "isInTransaction";
type Action =
  | "reply"
  | "skipReply"
  | "closeSoon"
  | "disconnect"
  | "becomeReplica"
  | "abandonTransaction"
  | "abandonWait"
  | "mayUseSha"
  | "storedAsciiKey";
