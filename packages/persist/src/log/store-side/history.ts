import { asAofStore } from "../../aof/store.js";
import { HistoryKeeper } from "../../history/keeper.js";
import type { Store } from "../../store.js";
import { Gauge, type Gauges } from "../gauges.js";
import type { LinkEvents } from "../store-link.js";

/** Connects the keeper of a store's history to the log. Only a SQLite store has a folder for it to keep. */
export function keeperFor(
  store: Store,
  gauges: Gauges,
  thread: Pick<LinkEvents, "tell"> & { noteDropped?(bytes: number): void },
): HistoryKeeper {
  return new HistoryKeeper(store, {
    folder: () => asAofStore(store)?.history,
    hold: () => gauges.get(Gauge.Hold),
    show({ bytes, start }) {
      gauges.set(Gauge.HistoryBytes, bytes);
      gauges.set(Gauge.HistoryStartPosition, start?.position ?? 0);
      gauges.set(Gauge.HistoryStartMs, start?.timeMs ?? 0);
    },
    report: (text) => thread.tell({ kind: "notice", text }),
    noteDropped: thread.noteDropped,
  });
}
