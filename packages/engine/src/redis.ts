// Stands in for the module `redis`. What is not named here is node-redis's own.
export * from "redis";
export {
  createClient,
  createClientPool,
  createCluster,
  createMultiDbClient,
  createMultiDbClientPool,
  createMultiDbCluster,
  createMultiDbSentinel,
  createSentinel,
} from "./api/node-redis/factories.js";
export { reset } from "./api/stand-ins/controls.js";
