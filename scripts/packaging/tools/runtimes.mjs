import { fileURLToPath } from "node:url";

const installed = (path) => fileURLToPath(new URL(`node_modules/${path}`, import.meta.url));
const { arch } = process;
const SMALL_HEAP = "--max-old-space-size=256";

const node = (major) => ({
  name: `Node ${major}`,
  command: [installed(`node${major}-${arch}/bin/node`)],
  smallHeap: SMALL_HEAP,
});

export const NEWEST_NODE = node(26);
export const THIS_NODE = { name: `Node ${process.versions.node}`, command: [process.execPath], smallHeap: SMALL_HEAP };

/** The programs themselves, since a signal sent to npm's launchers would not reach them. Bun has no V8 heap to limit. */
export const RUNTIMES = [
  node(22),
  node(24),
  NEWEST_NODE,
  { name: "Bun", command: [installed(`@oven/bun-linux-${arch === "arm64" ? "aarch64" : arch}/bin/bun`)] },
  {
    name: "Deno",
    command: [installed(`@deno/linux-${arch}-glibc/deno`), "run", "-A"],
    smallHeap: `--v8-flags=${SMALL_HEAP}`,
  },
];
