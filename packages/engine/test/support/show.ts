const AGGREGATES = { "*": "[", "~": "set[", ">": "push[", "%": "map[" };

const printable = (text) => text.replace(/[^ -~]/g, (char) => `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`);
const quote = (text) => `"${printable(text.replace(/["\\]/g, "\\$&"))}"`;

/** Shows the reply at `at`. Returns its text and the offset after it, or undefined while it is incomplete. */
export function showReply(resp, at = 0, { sorted = false } = {}) {
  const end = resp.indexOf("\r\n", at);
  if (end < 0) return undefined;
  const mark = resp[at];
  const length = Number(resp.slice(at + 1, end));
  let next = end + 2;
  if (mark === "$" || mark === "=") {
    if (length < 0) return ["nil", next];
    if (resp.length < next + length + 2) return undefined;
    return [(mark === "=" ? "=" : "") + quote(resp.slice(next, next + length)), next + length + 2];
  }
  if (!(mark in AGGREGATES)) return [printable(resp.slice(at, end)).trimEnd(), next];
  if (length < 0) return ["nil-array", next];
  const items = [];
  for (let left = mark === "%" ? 2 * length : length; left > 0; left--) {
    const item = showReply(resp, next);
    if (item === undefined) return undefined;
    items.push(item[0]);
    next = item[1];
  }
  return [`${AGGREGATES[mark]}${(sorted ? items.sort() : items).join(", ")}]`, next];
}

/** RESP in a short notation that keeps each wire type: `+OK`, `:1`, `"text"`, `nil`, `["a", :2]`, `map[...]`. */
export function showReplies(resp) {
  const shown = [];
  for (let at = 0; at < resp.length; ) {
    const [text, next] = showReply(resp, at);
    shown.push(text);
    at = next;
  }
  return shown;
}
