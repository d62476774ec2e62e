// Loading and compiling some thirty chunks is most of what `ralph status` would take, so it ships compiled, in one.
import fs from 'node:fs';
import path from 'node:path';
import v8 from 'node:v8';
import { Script } from 'node:vm';
import { build } from 'esbuild';
import { dist, root } from './root.js';

export async function buildStatus() {
  const outfile = path.join(dist, 'status.script');
  await build({
    absWorkingDir: root,
    entryPoints: ['src/cli/quick-status.ts'],
    outfile,
    bundle: true,
    minify: true,
    globalName: 'bundle',
    platform: 'node',
    format: 'iife',
    target: 'node20',
    mainFields: ['module', 'main'],
    banner: { js: '(require => { "use strict";' },
    footer: { js: 'return bundle.quickStatus; })' },
    logLevel: 'warning',
  });
  v8.setFlagsFromString('--no-lazy');
  const script = new Script(fs.readFileSync(outfile, 'utf8'));
  // The code is accepted only under the flags that it was saved with.
  v8.setFlagsFromString('--lazy');
  fs.writeFileSync(`${outfile}.v8`, script.createCachedData());
}
