export default {
  test: { setupFiles: ["onelane/register"], include: ["register/vitest.test.mjs"], testTimeout: 60_000 },
};
