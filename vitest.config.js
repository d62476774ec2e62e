import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.js'],
    exclude: ['test/system/**', '**/fixtures/**'],
    globalSetup: 'test/support/build.js',
    testTimeout: 60_000,
  },
});
