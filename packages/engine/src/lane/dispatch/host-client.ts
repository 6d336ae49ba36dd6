import type { Client } from "./client.js";

/** A client as a host sees it. */
export type HostClient = Readonly<
  Pick<
    Client,
    | "id"
    | "connection"
    | "class"
    | "link"
    | "role"
    | "protocol"
    | "dbIndex"
    | "needsAuth"
    | "isWaiting"
    | "isClosing"
    | "isEvictable"
    | "isInExec"
    | "isInTransaction"
    | "stateBytes"
    | "lastActiveAtMs"
    | "traffic"
    | "reply"
    | "skipReply"
    | "closeSoon"
    | "becomeReplica"
  >
>;
