/** An error that a program may handle. Its `code` is stable between releases, but its message may change. */
export function codedError(code: string, message: string, Class: ErrorConstructor = Error, cause?: unknown): Error {
  return Object.assign(new Class(message, cause === undefined ? {} : { cause }), { code });
}

export const invalidOption = (message: string) => codedError("invalid-option", message, TypeError);
