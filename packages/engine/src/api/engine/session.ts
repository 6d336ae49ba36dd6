import { EventEmitter } from "node:events";
import { afterCall } from "../../base/after-call.js";
import { codedError } from "../../base/coded-error.js";
import { NO_CONNECTION } from "../../base/protocol/connection.js";
import { Aggregate, type Reply } from "../../base/protocol/reply.js";
import { type HostClient, sha1Hex } from "../../border/index.js";
import type { Driver } from "./driver.js";
import type { ReplyOf } from "./reply-types.js";
import { type Argument, asBytes, asText, CommandError, type Decoder, toWord, unwrap, type Value } from "./values.js";

export type CommandCall = readonly [name: string, ...args: Argument[]];

export interface Message {
  readonly channel: string;
  /** The pattern that matched, after PSUBSCRIBE. */
  readonly pattern: string | undefined;
  /** The message, read as UTF-8. */
  readonly text: string;
  readonly bytes: Uint8Array;
}

interface SessionEvents {
  message: [message: Message];
  /** Sent after CLIENT TRACKING ON, with the keys that have changed, or null if all of them have. */
  invalidate: [keys: string[] | null];
}

/** One client of an engine, with its own selected database, watches, subscriptions and user. */
export interface Session extends Disposable {
  /** Runs a command and returns its reply, with strings read as UTF-8. An error reply is thrown as a `CommandError`. */
  call<Name extends string>(name: Name, ...args: Argument[]): ReplyOf<Name>;
  /** Like `call`, with strings returned as bytes. */
  callBytes<Name extends string>(name: Name, ...args: Argument[]): ReplyOf<Name, Uint8Array>;
  /** Like `call`, for a command that may block. The session refuses other commands until this one is answered. */
  wait<Name extends string>(name: Name, ...args: Argument[]): Promise<ReplyOf<Name>>;
  /** Like `wait`, with strings returned as bytes. */
  waitBytes<Name extends string>(name: Name, ...args: Argument[]): Promise<ReplyOf<Name, Uint8Array>>;
  /**
   * Runs commands between MULTI and EXEC, and returns their replies, or null if a watched key has changed. If a command
   * fails, the first error is thrown. The other commands still take effect, unless the session is atomic.
   */
  transaction<const Calls extends readonly CommandCall[]>(
    calls: Calls,
  ): { -readonly [I in keyof Calls]: ReplyOf<Calls[I][0]> } | null;
  /** Runs a Lua script. One that passes `lua-time-limit` is stopped and rolled back. */
  eval(script: string, keys?: readonly Argument[], args?: readonly Argument[]): Value;
  /** Listeners run in a microtask, after the command that published has returned. */
  on<Event extends keyof SessionEvents>(event: Event, listener: (...args: SessionEvents[Event]) => void): this;
  off<Event extends keyof SessionEvents>(event: Event, listener: (...args: SessionEvents[Event]) => void): this;
  /** Ends the session's watches and subscriptions, and rejects a `wait` that is pending. */
  close(): void;
}

interface Waiter {
  resolve(reply: Reply): void;
  reject(error: Error): void;
}

const REMEMBERED_SCRIPTS_MAX = 256;
const closed = () => codedError("closed", "The session is closed");
const waiting = () => codedError("waiting", "The session is waiting for a command. Open another for other work");

/** @internal */
export class LocalSession extends EventEmitter implements Session {
  readonly #driver: Driver;
  readonly #client: HostClient;
  /** The SHA of each script that was run recently, so that it is not hashed again on every call. */
  readonly #shas = new Map<string, string>();
  #reply: Reply | undefined;
  #waiter: Waiter | undefined;

  constructor(driver: Driver, isAtomic: boolean | undefined) {
    super();
    this.#driver = driver;
    this.#client = driver.core.connect({
      ...NO_CONNECTION,
      send: (reply) => this.#receive(reply),
      // A waiter is still pending here only if CLIENT REPLY has muted its answer.
      resume: () => this.#waiter && !this.#client.isClosing && this.#receive(null),
      close: () => this.#waiter?.reject(closed()),
    });
    this.#client.atomicChoice = isAtomic;
  }

  call<Name extends string>(name: Name, ...args: Argument[]): ReplyOf<Name> {
    return unwrap(this.#run(name, this.#toWords(args)), asText) as ReplyOf<Name>;
  }

  callBytes<Name extends string>(name: Name, ...args: Argument[]): ReplyOf<Name, Uint8Array> {
    return unwrap(this.#run(name, this.#toWords(args)), asBytes) as ReplyOf<Name, Uint8Array>;
  }

  wait<Name extends string>(name: Name, ...args: Argument[]): Promise<ReplyOf<Name>> {
    return this.#wait(name, args, asText) as Promise<ReplyOf<Name>>;
  }

  waitBytes<Name extends string>(name: Name, ...args: Argument[]): Promise<ReplyOf<Name, Uint8Array>> {
    return this.#wait(name, args, asBytes) as Promise<ReplyOf<Name, Uint8Array>>;
  }

  transaction<Replies>(calls: readonly CommandCall[]): Replies | null {
    if (!Array.isArray(calls) || !Array.from(calls).every((call) => Array.isArray(call) && call.length > 0)) {
      throw new TypeError('A transaction is an array of commands, as in [["SET", "k", 1], ["INCR", "k"]]');
    }
    const requests: string[][] = calls.map((call) => Array.from(call, toWord));
    const control = requests.find(([name, ...args]) => this.#driver.core.commands.find(name, args)?.isNeverQueued);
    if (control !== undefined) throw new TypeError(`${control[0]} cannot be part of a transaction`);
    const replies = this.#execAll(requests);
    const error = replies?.find((reply) => reply instanceof CommandError);
    if (replies !== null && error !== undefined)
      throw new CommandError(error.message, { replies, script: error.script });
    return replies as Replies | null;
  }

  eval(script: string, keys: readonly Argument[] = [], args: readonly Argument[] = []): Value {
    if (typeof script !== "string" || !Array.isArray(keys) || !Array.isArray(args)) {
      throw new TypeError("eval takes a script as a string, an array of keys and an array of arguments");
    }
    const sha = this.#shas.get(script);
    const isCached = sha !== undefined && this.#client.mayUseSha(sha);
    const words = [isCached ? sha : toWord(script), String(keys.length)];
    for (const key of keys) words.push(this.#toKey(key));
    for (const argument of args) words.push(toWord(argument));
    if (sha === undefined) {
      if (this.#shas.size === REMEMBERED_SCRIPTS_MAX) this.#shas.clear();
      this.#shas.set(script, sha1Hex(words[0]));
    }
    return unwrap(this.#run(isCached ? "EVALSHA" : "EVAL", words), asText);
  }

  close(): void {
    this.#driver.core.disconnect(this.#client);
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #execAll(requests: string[][]): Value[] | null {
    this.call("MULTI");
    try {
      for (const [name, ...args] of requests) unwrap(this.#run(name, args), asText);
      return this.call("EXEC") as Value[] | null;
    } finally {
      // Sending DISCARD is not enough: a pause or an ACL could refuse it, and every later call would be queued.
      this.#client.abandonTransaction();
    }
  }

  /** Converts the arguments in place. The first takes the fast path for keys, since it usually is one. */
  #toWords(args: Argument[]): string[] {
    if (args.length > 0) args[0] = this.#toKey(args[0]);
    for (let i = 1; i < args.length; i++) args[i] = toWord(args[i]);
    return args as string[];
  }

  /** Reuses the stored string of a key that exists, which is cheaper than the copy that `toWord` makes. */
  #toKey(argument: Argument): string {
    const stored = typeof argument === "string" ? this.#client.storedAsciiKey(argument) : undefined;
    return stored ?? toWord(argument);
  }

  /** Runs a command, and returns false if its reply is still to come. */
  #send(name: string, args: string[]): boolean {
    const client = this.#client;
    if (client.isClosing || client.isWaiting) throw client.isClosing ? closed() : waiting();
    client.protocol = 3; // Replies need RESP3's types, even after HELLO 2 or RESET.
    this.#reply = undefined;
    this.#driver.execute(client, name, args);
    if (client.isClosing && this.#reply === undefined) throw closed();
    return !client.isWaiting;
  }

  /** Returns null if CLIENT REPLY has muted the reply. */
  #takeReply(): Reply {
    const reply = this.#reply ?? null;
    this.#reply = undefined;
    return reply;
  }

  #run(name: string, args: string[]): Reply {
    return this.#send(name, args) ? this.#takeReply() : this.#refuseToWait(name);
  }

  #refuseToWait(name: string): never {
    this.#client.abandonWait();
    throw codedError("would-wait", `${name} would have to wait, so it needs session.wait()`);
  }

  async #wait<Text>(name: string, args: Argument[], decode: Decoder<Text>): Promise<Value<Text>> {
    if (this.#send(name, this.#toWords(args))) return unwrap(this.#takeReply(), decode);
    const answer = new Promise<Reply>((resolve, reject) => {
      this.#waiter = { resolve, reject };
    });
    this.#driver.renewTimer();
    return unwrap(await answer, decode);
  }

  #receive(reply: Reply): void {
    if (reply instanceof Aggregate && reply.kind === "push") {
      afterCall(() => this.#announce(reply.items));
    } else if (this.#waiter === undefined) {
      // Only the first reply counts. A second one is MONITOR's line about the request.
      if (this.#reply === undefined) this.#reply = reply;
    } else {
      this.#waiter.resolve(reply);
      this.#waiter = undefined;
    }
  }

  #announce([kind, ...items]: Reply[]): void {
    if (kind === "invalidate") this.emit("invalidate", unwrap(items[0], asText));
    if (kind !== "message" && kind !== "smessage" && kind !== "pmessage") return;
    const [bytes, channel, pattern] = items.toReversed() as string[];
    const message: Message = {
      channel: asText(channel),
      pattern: pattern && asText(pattern),
      text: asText(bytes),
      bytes: asBytes(bytes),
    };
    this.emit("message", message);
  }
}
