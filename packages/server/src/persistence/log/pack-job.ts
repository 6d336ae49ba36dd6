// The job of the piscina pool: compressing a chunk of a snapshot.
export { packChunkSync as default } from "@onelane/persist/internal";
