import { err } from "../../base/protocol/errors.js";

/** Every connection may keep a few of these, and CLIENT LIST shows them all. */
const LABEL_BYTES_MAX = 1024;

/** Text that CLIENT LIST shows as one word. `subject` starts the error. */
export function labelArg(text: string, subject: string): string {
  if (/[^!-~]/.test(text)) throw err(`${subject} cannot contain spaces, newlines or special characters.`);
  if (text.length > LABEL_BYTES_MAX) throw err(`${subject} cannot be longer than ${LABEL_BYTES_MAX} bytes.`);
  return text;
}

export const clientNameArg = (text: string) => labelArg(text, "Client names");
