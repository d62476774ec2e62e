// Bundles the add-on, together with the parts of Ralph that it runs, into dist/.
import fs from 'node:fs';
import path from 'node:path';
import '../../../scripts/install.js';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { nodeBundle } from '../../../scripts/node-bundle.js';

const { build } = await import('esbuild');
const { copyWasm } = await import('../../../scripts/wasm.js');
const at = (file) => path.join(import.meta.dirname, '..', file);

fs.rmSync(at('dist'), { recursive: true, force: true });
await build({
  ...nodeBundle,
  absWorkingDir: at('.'),
  entryPoints: { 'ralph-temporal': 'src/cli.ts', index: 'src/index.ts' },
  external: ['@temporalio/*'],
});
// A workflow may not use Node, so all that it does not use of Ralph's entry module has to go first.
const withoutSideEffects = {
  name: 'without-side-effects',
  setup(bundler) {
    bundler.onResolve({ filter: /.*/ }, ({ path: name, resolveDir }) => {
      const isFile = name.startsWith('.');
      return { path: isFile ? path.resolve(resolveDir, name) : name, external: !isFile, sideEffects: false };
    });
  },
};
await build({
  absWorkingDir: at('.'),
  entryPoints: ['./src/workflow/run.ts'],
  outfile: 'dist/workflow.js',
  bundle: true,
  format: 'esm',
  plugins: [withoutSideEffects],
  logLevel: 'warning',
});
const { code } = await bundleWorkflowCode({
  workflowsPath: at('dist/workflow.js'),
  logger: new DefaultLogger('ERROR'),
});
fs.writeFileSync(at('dist/workflow.cjs'), code);
fs.rmSync(at('dist/workflow.js'));
fs.cpSync(at('../../prompts'), at('dist/prompts'), { recursive: true });
await copyWasm(at('dist'));
fs.chmodSync(at('dist/ralph-temporal.js'), 0o755);
