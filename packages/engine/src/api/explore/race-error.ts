/** An order of commands under which the test has failed. What the check or a client threw is its `cause`. */
export class RaceError extends Error {
  override readonly name = "RaceError";

  constructor(
    reason: string,
    /** Who sent what, and got what: a line for each command. */
    readonly transcript: string,
    /** Give it as `replay` to run this order alone. */
    readonly token: string,
    /** How many orders had been tried. */
    readonly orders: number,
    options: { readonly cause?: unknown },
  ) {
    const tried = `${orders} ${orders === 1 ? "order was" : "orders were"} tried`;
    super(`${reason}\n\n${transcript}\n\n${tried}. To run this one alone, pass replay: "${token}"`, options);
  }
}
