import { ReplyError } from "../../base/protocol/reply.js";

/** RediSearch's errors have no code, and libraries match their texts from the start. */
export const failure = (text: string) => new ReplyError(text);

export const unsupported = (what: string) => failure(`${what} is not supported`);

export const badArguments = (option: string, reason: string) => failure(`Bad arguments for ${option}: ${reason}`);
