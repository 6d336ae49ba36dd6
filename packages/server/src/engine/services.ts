import { Persistence } from "../persistence/service.js";
import { Replication } from "../replication/service.js";
import { addProcessInfo } from "./process-info.js";
import type { Service, ServiceContext } from "./service.js";

/** Everything that the server adds to the lane. */
export function createServices(context: ServiceContext): Service[] {
  addProcessInfo(context);
  // Persistence comes first, so that it starts before the others and stops after them.
  const persistence = new Persistence(context);
  return [persistence, new Replication(context, persistence.syncWaiters)];
}
