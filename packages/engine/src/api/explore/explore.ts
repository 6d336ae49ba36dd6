import { type Exploration, type ExploreOptions, planFor, type Racer } from "./options.js";

/**
 * Runs functions through the possible orders of their steps, those with the fewest switches first. Rejects with a
 * `RaceError` for the shortest failing order that it finds.
 */
export async function explore<const Clients extends readonly Racer[], Crashes extends boolean = false>(
  options: ExploreOptions<Clients, Crashes>,
): Promise<Exploration> {
  const plan = planFor(options as unknown as ExploreOptions);
  // Most tests that load `onelane/testing` look for no race, and should not pay for this code.
  const { findRaces } = await import("./finder.js");
  return findRaces(plan);
}
