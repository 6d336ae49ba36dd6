/** Reports an order of commands in which the test fails. `cause` is what the check or a client threw. */
export class RaceError extends Error {
  override readonly name = "RaceError";

  constructor(
    reason: string,
    /** A line for each command, with the client that sent it and the reply. */
    readonly transcript: string,
    /** Pass this as the option `replay` to run only this order. */
    readonly token: string,
    /** How many orders had been tried. */
    readonly orders: number,
    options: { readonly cause?: unknown },
  ) {
    const tried = `${orders} ${orders === 1 ? "order was" : "orders were"} tried`;
    super(`${reason}\n\n${transcript}\n\n${tried}. To run this one alone, pass replay: "${token}"`, options);
  }
}
