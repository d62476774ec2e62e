import { execFileSync } from 'node:child_process';
import path from 'node:path';

const root = path.join(import.meta.dirname, '../..');

/** Tests of the commands run the bundle, as users do. */
export default function setup() {
  // A build starts by removing dist/, so .ci/run builds once for all the suites that it runs side by side.
  if (process.env.BUILT_CHECKOUT === root) return;
  execFileSync(process.execPath, [path.join(root, 'scripts/build.js')], { stdio: 'inherit' });
}
