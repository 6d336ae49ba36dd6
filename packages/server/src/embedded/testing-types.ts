// The server is installed without the engine's types, so the build replaces this file's with a copy of the originals.
export type { CommandFilter, Fault, FaultOptions, RecordedCommand, Recording } from "@onelane/engine/border";
