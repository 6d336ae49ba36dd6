import { type MemoryProbe, threadProbe } from "@onelane/engine/host";

/** The server's engine has its thread to itself, so all of that thread's heap and buffers count as the engine's. */
export function serverProbe(collectGarbage?: () => void): MemoryProbe {
  const probe = threadProbe({ isShared: false });
  return { ...probe, collectGarbage: collectGarbage ?? probe.collectGarbage };
}
