import type { IncomingMessage } from "node:http";
import { keyword } from "@onelane/engine/kit";
import { type Hold, parseCommand, parseCommands } from "./body.js";
import { lacksValue, STREAMING_COMMANDS, type Words } from "./commands.js";
import { Refusal } from "./refusal.js";

const METHODS_WITH_BODY = ["POST", "PUT"];
export const METHODS = ["HEAD", "GET", ...METHODS_WITH_BODY];
const TOKEN_PARAMETER = "_token";

export type Format = "json" | "base64" | "resp2";

export type Call =
  | { readonly kind: "command" | "stream"; readonly words: Words }
  | { readonly kind: "pipeline" | "multi-exec"; readonly commands: readonly Words[] };

/** Decodes to a byte string, which need not be UTF-8. */
const percentDecode = (text: string) =>
  text.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));

function splitOnce(text: string, separator: string): string[] {
  const at = text.indexOf(separator);
  return at < 0 ? [text] : [text.slice(0, at), text.slice(at + 1)];
}

/** What is known about a request before its body is read. */
export class RequestHead {
  readonly token: string;
  readonly format: Format;
  private readonly method: string;
  private readonly path: string[];
  /** The query's names and values in turn, less the token. */
  private readonly options: string[];

  constructor({ method = "", url = "", headers }: IncomingMessage) {
    if (!METHODS.includes(method)) throw new Refusal(`ERR The method must be one of ${METHODS.join(", ")}`, 405);
    this.method = method;
    // `URL` would resolve a key that is named "..", and decode the query as UTF-8.
    const [path, query = ""] = splitOnce(url, "?");
    const parameters = (query.replaceAll("+", " ").match(/[^&]+/g) ?? []).map((pair) =>
      splitOnce(pair, "=").map(percentDecode),
    );
    this.path = path === "/" ? [] : path.split("/").slice(1).map(percentDecode);
    this.options = parameters.filter(([name]) => name !== TOKEN_PARAMETER).flat();

    // A web page can make a browser fetch any URL, but cannot add a header without CORS, which we never allow.
    const isFromPage = headers.origin !== undefined || (headers["sec-fetch-site"] ?? "none") !== "none";
    const inQuery = isFromPage ? undefined : parameters.find(([name]) => name === TOKEN_PARAMETER)?.[1];
    const token = /^Bearer +(.+)/i.exec(headers.authorization ?? "")?.[1] ?? inQuery;
    if (!token) throw new Refusal("WRONGPASS invalid or missing auth token", 401);
    this.token = token;
    this.format = formatOf(String(headers["upstash-response-format"] ?? "json"), String(headers["upstash-encoding"]));
  }

  callWith(body: Buffer, hold: Hold): Call {
    const { path, options } = this;
    if (path.length === 0) return { kind: "command", words: parseCommand(body, hold) };
    const name = keyword(path[0]);
    if (name === "pipeline" || name === "multi-exec") return { kind: name, commands: parseCommands(body, hold) };
    // Node sends the answer to HEAD only once it has ended.
    if (STREAMING_COMMANDS.includes(name) && this.method !== "HEAD") return { kind: "stream", words: path };
    // An empty body looks like none. In `/set/k?NX` it must still be the value, or NX would take its place.
    const hasValue = body.length > 0 || (METHODS_WITH_BODY.includes(this.method) && lacksValue(path));
    return { kind: "command", words: [...path, ...(hasValue ? [body.toString("latin1")] : []), ...options] };
  }
}

function formatOf(responseFormat: string, encoding: string): Format {
  const [format, isBase64] = [keyword(responseFormat), keyword(encoding) === "base64"];
  if (format === "json") return isBase64 ? "base64" : format;
  if (format !== "resp2") throw new Refusal("ERR Upstash-Response-Format must be json or resp2");
  if (isBase64) throw new Refusal("ERR Upstash-Encoding cannot be base64 when Upstash-Response-Format is resp2");
  return format;
}
