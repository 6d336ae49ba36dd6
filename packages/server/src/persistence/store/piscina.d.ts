/** piscina's own script for its threads, as piscina.patch leaves it. */
declare module "piscina/worker" {
  export function registerTask(filename: string, task: (input: never) => unknown): void;
}
