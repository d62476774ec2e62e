import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/system/**/*.test.js'],
    exclude: ['**/node_modules/**', '**/fixtures/**'],
    globalSetup: 'test/support/build.js',
    testTimeout: 180_000,
    hookTimeout: 180_000,
  },
});
