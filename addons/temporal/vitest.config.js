import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/*.test.js'],
    globalSetup: ['../../test/support/build.js', 'test/support/build.js'],
    testTimeout: 150_000,
    hookTimeout: 60_000,
    // These tests mostly wait, and each has a remote and workers of its own.
    maxWorkers: 3,
  },
});
