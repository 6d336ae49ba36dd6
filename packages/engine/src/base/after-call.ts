/**
 * Runs a task after the current call has returned, so that a listener that throws or calls the engine cannot disturb a
 * command. It avoids `queueMicrotask`, which Jest's fake timers hold back.
 */
export function afterCall(task: () => void): void {
  void Promise.resolve().then(task);
}

/** The real `process.nextTick`, even if a test fakes it later. Jest and Vitest mark a fake that is in place already. */
export const afterTick: (task: () => void) => void = "clock" in process.nextTick ? afterCall : process.nextTick;
