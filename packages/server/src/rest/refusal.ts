/** A request that is answered with one error. Its message is text, and not bytes. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status = 400,
  ) {
    super(message);
  }
}
