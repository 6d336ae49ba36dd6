import { GrowingWriter } from "@onelane/engine/border";
import { refusalOf, type Words } from "./commands.js";
import type { MemorySocket } from "./memory-socket.js";
import { Refusal } from "./refusal.js";
import { isError, lengthOf, Replies, textOf } from "./replies.js";
import type { Call, Format } from "./request.js";
import type { Response } from "./response.js";

const HEARTBEAT_MS = 15_000;

/**
 * Upstash's client takes each line that starts with "data: " for a separate message. So we leave out the space on a
 * message's later lines, as the standard allows, or such a line could pose as a message from another channel.
 */
const eventOf = (text: string) =>
  `data: ${text.replace(/(?:\r\n?|\n)( ?)/g, (_, space) => `\ndata:${space}${space}`)}\n\n`;

/** One request's conversation with the engine, on a connection that ends with it. */
export class Exchange {
  private readonly replies: Replies;
  private login: Promise<void> | undefined;

  constructor(
    private readonly socket: MemorySocket,
    private readonly response: Response,
    private format: Format,
  ) {
    this.replies = new Replies(async () => {
      await response.flush();
      return socket.receive();
    });
  }

  /** The engine's first reply says whether it accepts the token. If it does not, it runs none of the commands. */
  awaitLogin(): Promise<void> {
    this.login ??= this.replies.line().then((line) => {
      if (isError(line)) throw new Refusal(textOf(line), line.startsWith("-WRONGPASS") ? 401 : 503);
    });
    return this.login;
  }

  answer(call: Call): Promise<void> {
    switch (call.kind) {
      case "command":
        return this.runCommand(call.words);
      case "pipeline":
        return this.runPipeline(call.commands);
      case "multi-exec":
        return this.runTransaction(call.commands);
      case "stream":
        return this.stream(call.words);
    }
  }

  private async runCommand(words: Words): Promise<void> {
    checkAllowed(words);
    await this.send([words]);
    const first = await this.replies.line();
    this.begin(isError(first) ? 400 : 200);
    await this.translate(first);
  }

  private async runPipeline(commands: readonly Words[]): Promise<void> {
    const refusals = commands.map(refusalOf);
    await this.send(commands.filter((_, at) => refusals[at] === undefined));
    await this.translateList(commands.length, refusals);
  }

  private async runTransaction(commands: readonly Words[]): Promise<void> {
    commands.forEach(checkAllowed);
    // If MULTI were refused, commands that had been sent with it would run one by one.
    await this.send([["MULTI"]]);
    await this.expectSuccess();
    await this.send([...commands, ["EXEC"]]);
    let cause: string | undefined;
    for (const _command of commands) {
      const line = await this.replies.line();
      if (isError(line)) cause ??= line;
    }
    const outcome = await this.replies.line();
    if (isError(outcome)) throw new Refusal(textOf(cause ?? outcome));
    if (this.format === "resp2") this.format = "json";
    await this.translateList(lengthOf(outcome), []);
  }

  /** Streams events until one side closes the connection. */
  private async stream(words: Words): Promise<never> {
    const { replies, response } = this;
    await this.send([words]);
    const first = await this.expectSuccess();
    response.begin(200, "events");
    response.write(eventOf(first === "+OK" ? '"OK"' : await replies.flatten(first)));
    const heartbeat = setInterval(() => response.sendComment(), HEARTBEAT_MS);
    try {
      for (;;) response.write(eventOf(await replies.flatten(await replies.line())));
    } finally {
      clearInterval(heartbeat);
    }
  }

  /** A command that has a refusal was never sent, so the refusal takes the place of its reply. */
  private async translateList(length: number, refusals: readonly (string | undefined)[]): Promise<void> {
    const punctuate = this.format === "resp2" ? () => {} : this.response.write;
    for (let at = 0; at < length; at++) {
      const first = refusals[at] === undefined ? await this.replies.line() : `-${refusals[at]}`;
      if (at === 0) this.begin(200);
      punctuate(at === 0 ? "[" : ",");
      await this.translate(first);
    }
    punctuate("]");
  }

  private translate(first: string): Promise<void> {
    const { format, replies, response } = this;
    if (format === "resp2") return replies.copy(first, response.write);
    return replies.writeJson(first, format === "base64" ? format : "utf8", response.write);
  }

  private begin(status: number): void {
    this.response.begin(status, this.format === "resp2" ? "resp2" : "json");
  }

  private async expectSuccess(): Promise<string> {
    const line = await this.replies.line();
    if (isError(line)) throw new Refusal(textOf(line));
    return line;
  }

  private send(commands: readonly Words[]): Promise<void> {
    const writer = new GrowingWriter();
    for (const [name, ...args] of commands) writer.writeCommand(name, args);
    this.socket.send(writer.take());
    return this.awaitLogin();
  }
}

function checkAllowed(words: Words): void {
  const refusal = refusalOf(words);
  if (refusal !== undefined) throw new Refusal(refusal);
}
