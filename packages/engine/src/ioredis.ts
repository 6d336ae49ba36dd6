// Stands in for the module `ioredis`. What is not named here is ioredis's own.
export * from "ioredis";
export { Redis as default, Redis, type RedisOptions } from "./api/ioredis/client.js";
export { Cluster } from "./api/ioredis/cluster.js";
export { reset } from "./api/ioredis/engines.js";
export type { SeedData } from "./api/ioredis/seed.js";
export type { CommandFilter, Fault, FaultOptions, RecordedCommand, Recording } from "./border/testing/types.js";
