import { recordReply, Verbatim } from "../../base/protocol/reply.js";
import { keyword } from "../../base/text/bytes.js";
import type { Client } from "../../lane/dispatch/client.js";
import { defineCommands, inquiry } from "../define.js";

/** For MODULE LIST and HELLO. The modules are built in, so none has a file. */
export const moduleList = ({ lane }: Client) =>
  lane.modules.listings.map(({ name, version }) => recordReply({ name, ver: version, path: "", args: [] }));

export const infoCommands = defineCommands("server", [
  {
    name: "info",
    summary: "Reports the server's state and counters.",
    syntax: "[section...]",
    arity: -1,
    flags: ["loading", "stale"],
    categories: ["dangerous"],
    isReversible: true,
    run: ({ lane }, sections) => new Verbatim(lane.info.render(new Set(sections.map(keyword)))),
  },
  {
    name: "module|list",
    summary: "Lists the modules whose types are built in. Onelane cannot load others.",
    ...inquiry(["admin", "noscript"]),
    run: moduleList,
  },
  {
    name: "time",
    summary: "Tells the Unix time, in seconds and microseconds.",
    arity: 1,
    flags: ["loading", "stale", "fast"],
    isReversible: true,
    run({ lane }) {
      const micros = Math.floor(lane.preciseNowMs * 1000);
      return [String(Math.floor(micros / 1e6)), String(micros % 1e6)];
    },
  },
]);
