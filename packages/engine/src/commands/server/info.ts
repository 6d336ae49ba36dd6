import { Verbatim } from "../../protocol/reply.js";
import { keyword } from "../../text/bytes.js";
import { defineCommands } from "../define.js";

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
    summary: "Lists the loaded modules. Onelane cannot load any.",
    syntax: "",
    arity: 2,
    flags: ["admin", "noscript"],
    isReversible: true,
    run: () => [],
  },
  {
    name: "time",
    summary: "Tells the Unix time, in seconds and microseconds.",
    syntax: "",
    arity: 1,
    flags: ["loading", "stale", "fast"],
    isReversible: true,
    run({ lane }) {
      const micros = Math.floor(lane.preciseNowMs * 1000);
      return [String(Math.floor(micros / 1e6)), String(micros % 1e6)];
    },
  },
]);
