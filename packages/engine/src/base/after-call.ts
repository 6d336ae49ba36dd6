/**
 * Runs a task after the current call has returned, so that a listener that throws or calls the engine cannot disturb a
 * command. It avoids `queueMicrotask`, which Jest's fake timers hold back.
 */
export function afterCall(task: () => void): void {
  void Promise.resolve().then(task);
}
