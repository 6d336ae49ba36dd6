// Stands in for the module `ioredis`. What is not named here is ioredis's own.
export * from "ioredis";
export { Redis as default, Redis, type RedisOptions } from "./api/ioredis/client.js";
export { Cluster, type ClusterOptions } from "./api/ioredis/cluster.js";
export { reset } from "./api/stand-ins/controls.js";
export type { SeedData } from "./api/stand-ins/seed.js";
export type { CommandFilter, Fault, FaultOptions, RecordedCommand, Recording } from "./border/testing/types.js";
