import { execFileSync } from 'node:child_process';
import path from 'node:path';

export default function setup() {
  execFileSync(process.execPath, [path.join(import.meta.dirname, '../../scripts/build.js')], { stdio: 'inherit' });
}
