import { execFileSync } from 'node:child_process';
import path from 'node:path';

/** Tests of the commands run the bundle, as users do. */
export default function setup() {
  execFileSync(process.execPath, [path.join(import.meta.dirname, '../../scripts/build.js')], { stdio: 'inherit' });
}
