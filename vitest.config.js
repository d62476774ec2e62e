import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    exclude: ['test/system/**', '**/fixtures/**'],
    globalSetup: 'test/support/build.js',
    // Most of the time goes to waiting for child processes.
    maxWorkers: '100%',
    testTimeout: 60_000,
  },
});
