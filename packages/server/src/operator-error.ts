/** A failure that whoever runs the server can mend, such as a taken port. It is shown as one line, with no stack. */
export class OperatorError extends Error {
  override readonly name = "OperatorError";

  /** A program that calls `startServer` can go by `code`, which stays the same between releases. */
  constructor(
    message: string,
    readonly code = "refused",
  ) {
    super(message);
  }
}

/** By name, since an error loses its class on the way from a worker. */
export function isOperatorError(error: unknown): error is Error {
  return (error as Error | undefined)?.name === "OperatorError";
}
