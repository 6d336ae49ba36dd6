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

/** Only someone at a command line can follow this advice, so `startServer` and `open` take it out. */
export const NO_LOG_ADVICE = ". To run without a log of writes, pass --appendonly no";
export const withoutFlagAdvice = (message: string) => message.replace(NO_LOG_ADVICE, "");
