import { OK, type Reply, Status } from "../../base/protocol/reply.js";
import type { EngineCore } from "../../border/index.js";
import { deadlineArg, defineCommands, integerArg, Wait } from "../../border/kit.js";

/**
 * An engine has no commands for files and replicas, but the code under test may send them. These answer like a server
 * that has no replicas and saves instantly. Nothing is written.
 */
export function loneServerCommands(core: EngineCore) {
  let savedAtMs = core.nowMs;
  const saving = (name: string, arity: number, reply: Reply) => ({
    name,
    summary: "Answers as a server would, and writes no file.",
    arity,
    flags: ["admin", "noscript"] as const,
    run() {
      if (name !== "bgrewriteaof") savedAtMs = core.nowMs;
      return reply;
    },
  });
  return defineCommands("server", [
    saving("save", 1, OK),
    saving("bgsave", -1, new Status("Background saving started")),
    saving("bgrewriteaof", 1, new Status("Background append only file rewriting started")),
    {
      name: "lastsave",
      summary: "Gives the Unix time of the last SAVE or BGSAVE, or else that of the start.",
      arity: 1,
      flags: ["fast"],
      run: () => Math.floor(savedAtMs / 1000),
    },
    {
      name: "role",
      summary: "Says that this is a primary without replicas.",
      arity: 1,
      flags: ["noscript", "fast"],
      run: () => ["master", 0, []],
    },
    {
      name: "wait",
      summary: "Waits for replicas, of which there are none.",
      syntax: "numreplicas timeout",
      arity: 3,
      flags: ["blocking"],
      run(client, [count, timeout]) {
        const [wanted, deadlineMs] = [integerArg(count), deadlineArg(client, timeout)];
        return wanted <= 0 ? 0 : new Wait({ deadlineMs, onTimeout: () => 0 });
      },
    },
  ]);
}
