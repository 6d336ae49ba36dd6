import { raceHook } from "../socket/race-hook.js";

/**
 * Makes a call to another system, such as a database, a step that `explore` can order. Anywhere else it just calls the
 * function.
 */
export async function step<Result>(task: () => Result): Promise<Awaited<Result>> {
  return await (raceHook.get("current")?.step(task) ?? task());
}
