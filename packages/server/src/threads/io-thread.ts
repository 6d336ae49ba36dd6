// The entry of an I/O thread.
import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import type { FromIoThread, IoStart } from "../channel/messages.js";
import { obeyOutages } from "../channel/outages.js";
import { socketSettings } from "../channel/records.js";
import { runThread } from "../channel/thread.js";
import { offerIoWiring } from "../channel/wiring.js";
import { Listeners } from "../io/listeners.js";
import { Switchboard } from "../io/switchboard.js";

const { wiring, enginePort, settings, picksFreePort, shared, outages }: IoStart = workerData;
const main = parentPort as MessagePort;
const tell = (message: FromIoThread) => main.postMessage(message);

runThread(async () => {
  const switchboard = new Switchboard(wiring, offerIoWiring(enginePort), socketSettings(settings));
  const listeners = new Listeners(settings, enginePort, (socket, peer) => switchboard.accept(socket, peer));

  process.on("exit", () => switchboard.takeDescriptorsBack());
  main.on("message", async () => {
    await switchboard.closeAll();
    tell({ type: "stopped" });
  });

  if (shared !== undefined) await listeners.share(shared);
  const endpoints = shared === undefined ? await listeners.open(picksFreePort) : [];
  if (outages !== undefined) {
    obeyOutages(outages, {
      close() {
        listeners.close();
        switchboard.destroyAll();
      },
      reopen: () => listeners.reopen(),
    });
  }
  tell({ type: "listening", endpoints });
  await switchboard.run();
});
