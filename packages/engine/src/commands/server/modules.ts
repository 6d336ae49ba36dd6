import { MODULES } from "../../catalog/all.js";
import { type Reply, recordReply } from "../../protocol/reply.js";

/** For MODULE LIST and HELLO. They are built in, so none has a file. */
export const moduleList = (): Reply[] =>
  Array.from(MODULES.values(), ({ name, version }) => recordReply({ name, ver: version, path: "", args: [] }));
