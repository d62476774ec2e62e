/** The ACP SDK imports all of zod, which would put its sixty languages into the chunk that reads the config. */
const englishOnly = {
  name: 'english-only',
  setup(build) {
    build.onLoad({ filter: /zod\/v4\/locales\/index\.js$/ }, () => ({
      contents: "export { default as en } from './en.js';",
    }));
  },
};

/** How esbuild bundles Ralph's source for Node. */
export const nodeBundle = {
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // The `main` of jsonc-parser is a UMD file whose requires a bundler cannot follow.
  mainFields: ['module', 'main'],
  // CommonJS dependencies require Node's own modules.
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
  // It finds its own files by their paths.
  external: ['playwright-core'],
  plugins: [englishOnly],
  logLevel: 'warning',
};
