import { Redis } from "ioredis";
import { afterAll, beforeAll, onTestFinished } from "vitest";
import { launch } from "../support/server.js";

/** One server for all the tests of a file, which keep apart by their keys. */
export function sharedServer() {
  const tasks = [];
  const server = {
    /** An ioredis client that is closed after the test. */
    ioredis() {
      const redis = new Redis(server.url);
      onTestFinished(() => redis.disconnect());
      return redis;
    },
  };
  beforeAll(async () => {
    Object.assign(server, await launch([], { cleanUp: (task) => tasks.unshift(task) }));
  });
  afterAll(async () => {
    for (const task of tasks) await task();
  });
  return server;
}
