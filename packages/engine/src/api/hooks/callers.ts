// Tells whether a Redis client has called us, by the files on the stack. This works for every copy of a client, however
// it was loaded, whereas a hook on loading modules would need a version for each test runner.

type AnyFunction = (...args: never[]) => unknown;

/** The files in which ioredis and iovalkey, under any alias, and node-redis open their sockets. */
const OPENS_SOCKETS =
  /\/built\/connectors\/(Standalone|Sentinel)Connector\b|\/@(node-)?redis\/client\/dist\/lib\/client\/socket\.js/;
const PART_OF_IOREDIS =
  /\/node_modules\/[^/]+\/built\/((Redis|Command|Pipeline|autoPipelining)\.js|(cluster|connectors|redis)\/)/;
const PART_OF_NODE_REDIS = /\/@(node-)?redis\/client\/dist\//;
/** This file is on the stack when node-redis first connects to a node of a cluster, at most this far out. */
const CLUSTER_FILE = "/dist/lib/cluster/cluster-slots.js";
const CLUSTER_FRAMES_MAX = 24;
/** Leaves room for a spy or a tracer that has wrapped the function between the client and us. */
const FRAMES_MAX = 6;

/** The innermost calls on the stack, from the caller of `callee` outwards. */
export function callSitesAbove(callee: AnyFunction, count: number): NodeJS.CallSite[] {
  const { prepareStackTrace, stackTraceLimit } = Error;
  const holder = { stack: [] as NodeJS.CallSite[] };
  try {
    Object.assign(Error, { prepareStackTrace: (_error: Error, sites: unknown) => sites, stackTraceLimit: count });
    Error.captureStackTrace(holder, callee);
    return holder.stack;
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

export const fileOf = (site: NodeJS.CallSite) => (site.getFileName() ?? "").replaceAll("\\", "/");

export const filesAbove = (callee: AnyFunction, count: number) => callSitesAbove(callee, count).map(fileOf);

export const isClientFile = (file: string) =>
  [PART_OF_IOREDIS, PART_OF_NODE_REDIS].some((pattern) => pattern.test(file.replaceAll("\\", "/")));

export const isOpenedByCluster = (callee: AnyFunction) =>
  filesAbove(callee, CLUSTER_FRAMES_MAX).some((file) => file.endsWith(CLUSTER_FILE));

/** Bun shows a proxy as a call of its own. */
export const callingFile = (callee: AnyFunction) =>
  filesAbove(callee, 2).find((file) => file !== "[native code]") ?? "";

export const isCalledByClient = (callee: AnyFunction) => isClientFile(callingFile(callee));

export function isOpenedByClient(callee: AnyFunction): boolean {
  // Beyond an `emit`, the client is only telling the app of an event, and the socket is the app's own.
  const decisive = filesAbove(callee, FRAMES_MAX).find((file) => file === "node:events" || OPENS_SOCKETS.test(file));
  return decisive !== undefined && decisive !== "node:events";
}
