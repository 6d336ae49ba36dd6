import { err } from "../../base/protocol/errors.js";

/** Labels are limited because every connection may keep a few, and CLIENT LIST shows them all. */
const LABEL_BYTES_MAX = 1024;

/** Checks text that CLIENT LIST must show as one word. `subject` is what the error message calls the text. */
export function labelArg(text: string, subject: string): string {
  if (/[^!-~]/.test(text)) throw err(`${subject} cannot contain spaces, newlines or special characters.`);
  if (text.length > LABEL_BYTES_MAX) throw err(`${subject} cannot be longer than ${LABEL_BYTES_MAX} bytes.`);
  return text;
}

export const clientNameArg = (text: string) => labelArg(text, "Client names");
