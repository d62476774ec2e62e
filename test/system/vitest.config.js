import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/system/**/*.test.js'],
    exclude: ['**/node_modules/**', '**/fixtures/**'],
    globalSetup: 'test/support/build.js',
    // Most of the time goes to waiting for child processes.
    maxWorkers: '100%',
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
