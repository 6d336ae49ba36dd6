// Stands in for the module `ioredis`. What is not named here is ioredis's own.
export * from "ioredis";
export { Redis as default, Redis, type RedisOptions } from "./ioredis/client.js";
export { Cluster } from "./ioredis/cluster.js";
export { reset } from "./ioredis/engines.js";
export type { SeedData } from "./ioredis/seed.js";
export type { CommandFilter, Fault, FaultOptions, RecordedCommand, Recording } from "./testing/types.js";
