/** The one shared cell: the writer sets it to COPYING and posts a message; the thread sets COPIED when done. */
export const IDLE = 0;
export const COPYING = 1;
export const COPIED = 2;

export interface CheckpointThreadData {
  readonly path: string;
  /** The main file. It is the writer's to close. */
  readonly fd: number;
  readonly state: Int32Array;
}
