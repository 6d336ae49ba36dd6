declare module "redis-parser" {
  export default class RedisParser {
    constructor(options: { returnBuffers: true; returnReply(reply: unknown): void; returnError(error: Error): void });
    execute(data: Buffer): void;
    reset(): void;
  }
}
