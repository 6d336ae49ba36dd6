import { clip, err, SYNTAX } from "../../base/protocol/errors.js";
import { OK, recordReply, setReply } from "../../base/protocol/reply.js";
import type { Client } from "../../lane/dispatch/client.js";
import type { Tracker, TrackingMode } from "../../lane/messaging/tracker.js";
import { integerArg, Options, switchArg } from "../arguments.js";
import { defineCommands, inquiry } from "../define.js";
import { CLIENT_FLAGS } from "../flags.js";

/** Prefixes are limited because every written key is compared with every prefix. */
const PREFIXES_MAX = 1000;
const PREFIX_BYTES_MAX = 1024;

const AFTER_DISABLING = "before disabling tracking for this client, and then re-enabling it with a different mode.";

interface TrackingRequest {
  redirectId: number;
  readonly words: Set<string>;
  readonly prefixes: string[];
}

function parseTracking({ lane }: Client, options: Options): TrackingRequest {
  const request: TrackingRequest = { redirectId: 0, words: new Set(), prefixes: [] };
  while (options.remaining > 0) {
    const word = options.keyword();
    if (word === "prefix") {
      request.prefixes.push(options.next());
    } else if (word === "redirect") {
      const id = options.next();
      if (request.redirectId !== 0) throw err("A client can only redirect to a single other client");
      request.redirectId = integerArg(id);
      if (!lane.clients.has(request.redirectId)) throw err("The client ID you want redirect to does not exist");
    } else if (["bcast", "optin", "optout", "noloop"].includes(word)) {
      request.words.add(word);
    } else {
      throw SYNTAX;
    }
  }
  return request;
}

function chooseMode({ words, prefixes }: TrackingRequest, current: TrackingMode | undefined): TrackingMode {
  const [isBroadcast, isOptIn, isOptOut] = [words.has("bcast"), words.has("optin"), words.has("optout")];
  if (!isBroadcast && prefixes.length > 0) throw err("PREFIX option requires BCAST mode to be enabled");
  if (current !== undefined && (current === "bcast") !== isBroadcast) {
    throw err(`You can't switch BCAST mode on/off ${AFTER_DISABLING}`);
  }
  if (isBroadcast && (isOptIn || isOptOut)) throw err("OPTIN and OPTOUT are not compatible with BCAST");
  if (isOptIn && isOptOut) throw err("You can't specify both OPTIN mode and OPTOUT mode");
  if ((isOptIn && current === "optout") || (isOptOut && current === "optin")) {
    throw err(`You can't switch OPTIN/OPTOUT mode ${AFTER_DISABLING}`);
  }
  return (["bcast", "optin", "optout"] as const).find((mode) => words.has(mode)) ?? "default";
}

const sortedPrefixes = (tracker: Tracker | undefined) => [...(tracker?.prefixes ?? [])].sort();

function checkPrefixes(added: readonly string[], existing: readonly string[]): void {
  if (added.length + existing.length > PREFIXES_MAX || added.some(({ length }) => length > PREFIX_BYTES_MAX)) {
    throw err(`A client may track at most ${PREFIXES_MAX} prefixes, of at most ${PREFIX_BYTES_MAX} bytes each`);
  }
  function checkApart(prefix: string, others: readonly string[], described: string): void {
    const other = others.find((candidate) => candidate.startsWith(prefix) || prefix.startsWith(candidate));
    if (other === undefined) return;
    const overlap = `Prefix '${clip(prefix)}' overlaps with ${described} prefix '${clip(other)}'.`;
    throw err(`${overlap} Prefixes for a single client must not overlap.`);
  }
  for (const [index, prefix] of added.entries()) {
    checkApart(prefix, existing, "an existing");
    checkApart(prefix, added.slice(index + 1), "another provided");
  }
}

function startTracking(client: Client, request: TrackingRequest): void {
  const { tracking, memory } = client.lane;
  const mode = chooseMode(request, client.tracker?.mode);
  checkPrefixes(request.prefixes, sortedPrefixes(client.tracker));
  const refusal = memory.interestRefusal(request.prefixes, tracking.prefixes.size);
  if (refusal !== undefined) throw refusal;
  const tracker = tracking.enable(client);
  tracker.mode = mode;
  tracker.redirectId = request.redirectId;
  tracker.isRedirectBroken = false;
  tracker.ignoresOwnWrites = request.words.has("noloop");
  if (mode === "bcast" && request.prefixes.length === 0) tracking.addPrefix(tracker, "");
  for (const prefix of request.prefixes) tracking.addPrefix(tracker, prefix);
}

function trackingFlags({ mode, isCachingGiven, ignoresOwnWrites, isRedirectBroken }: Tracker): string[] {
  const flags = {
    on: true,
    [mode]: mode !== "default",
    "caching-yes": isCachingGiven && mode === "optin",
    "caching-no": isCachingGiven && mode === "optout",
    noloop: ignoresOwnWrites,
    broken_redirect: isRedirectBroken,
  };
  return Object.keys(flags).filter((name) => flags[name]);
}

export const cachingCommands = defineCommands("connection", [
  {
    name: "client|tracking",
    summary: "Asks to be told when keys that this client may have cached change.",
    syntax: "<ON | OFF> [REDIRECT client-id] [PREFIX prefix]... [BCAST] [OPTIN] [OPTOUT] [NOLOOP]",
    arity: -3,
    flags: CLIENT_FLAGS,
    run(client, args) {
      const request = parseTracking(client, new Options(args, 1));
      if (switchArg(args[0])) startTracking(client, request);
      else client.lane.tracking.disable(client);
      return OK;
    },
  },
  {
    name: "client|caching",
    summary: "Says whether to track the keys of the next command or transaction.",
    syntax: "<YES | NO>",
    arity: 3,
    flags: CLIENT_FLAGS,
    run({ tracker }, [answer]) {
      if (tracker === undefined) {
        throw err(
          "CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or OPTOUT mode enabled",
        );
      }
      const [word, mode] = switchArg(answer, "yes", "no") ? ["YES", "optin"] : ["NO", "optout"];
      if (tracker.mode !== mode) {
        throw err(`CLIENT CACHING ${word} is only valid when tracking is enabled in ${mode.toUpperCase()} mode.`);
      }
      tracker.isCachingGiven = true;
      return OK;
    },
  },
  {
    name: "client|getredir",
    summary: "Tells which client gets this one's invalidations: 0 is itself, and -1 means that tracking is off.",
    ...inquiry(CLIENT_FLAGS),
    run: ({ tracker }) => tracker?.redirectId ?? -1,
  },
  {
    name: "client|trackinginfo",
    summary: "Describes how this client tracks keys.",
    ...inquiry(CLIENT_FLAGS),
    run: ({ tracker }) =>
      recordReply({
        flags: setReply(tracker === undefined ? ["off"] : trackingFlags(tracker)),
        redirect: tracker?.redirectId ?? -1,
        prefixes: sortedPrefixes(tracker),
      }),
  },
]);
