require("./cases.cjs")({
  test,
  afterEach,
  timers: { fake: () => jest.useFakeTimers(), advance: jest.advanceTimersByTimeAsync, restore: jest.useRealTimers },
});
