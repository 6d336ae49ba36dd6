/** Reports an order of steps in which the test fails. `cause` is what the check or a client threw. */
export class RaceError extends Error {
  override readonly name = "RaceError";

  constructor(
    reason: string,
    /** A sentence that names the steps which got in each other's way. It is empty if there are none. */
    readonly conflict: string,
    /** A line for each command, with the client that sent it, the reply, and the place in the source. */
    readonly transcript: string,
    /** Pass this as the option `replay` to run only this order. */
    readonly token: string,
    /** How many orders had been tried. */
    readonly orders: number,
    options: { readonly cause?: unknown },
  ) {
    const tried = `${orders} ${orders === 1 ? "order was" : "orders were"} tried`;
    const parts = [reason.trim(), conflict, transcript, `${tried}. To run this one alone, pass replay: "${token}"`];
    super(parts.filter(Boolean).join("\n\n"), options);
  }
}
