import { type Reply, recordReply } from "../../base/protocol/reply.js";
import { MODULES } from "../../data/catalog/all.js";

/** For MODULE LIST and HELLO. They are built in, so none has a file. */
export const moduleList = (): Reply[] =>
  Array.from(MODULES.values(), ({ name, version }) => recordReply({ name, ver: version, path: "", args: [] }));
