import { addProcessInfo } from "./process-info.js";
import type { Service, ServiceContext } from "./service.js";

/** Everything that the server adds to the lane. */
export function createServices(context: ServiceContext): Service[] {
  addProcessInfo(context);
  return [];
}
