declare module "redis-parser" {
  export default class RedisParser {
    constructor(options: { returnBuffers: true; returnReply(reply: unknown): void; returnError(error: Error): void });
    /** Null unless the input so far ends inside a reply. */
    readonly buffer: Buffer | null;
    execute(data: Buffer): void;
  }
}
