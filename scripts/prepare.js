// Builds all that the package ships. npm runs this before it packs, and when it installs from git.
import fs from 'node:fs';
import path from 'node:path';
import './install.js';
import { manifest, root } from './root.js';

/**
 * `npm install --global git+URL` prepares its temporary clone with a second, global install, which links the clone
 * into the prefix. The real install would then unpack through that link, into a folder that is about to be deleted.
 */
function unlinkTemporaryClone() {
  const prefix = process.env.npm_config_global_prefix;
  if (!process.env._PACOTE_NO_PREPARE_ || !prefix) return;
  const installed = path.join(prefix, 'lib/node_modules', manifest.name);
  if (!fs.existsSync(installed) || !fs.lstatSync(installed).isSymbolicLink()) return;
  if (fs.realpathSync(installed) !== fs.realpathSync(root)) return;
  fs.unlinkSync(installed);
  fs.mkdirSync(installed);
}

// These need the tools that were only just installed.
await import('./build.js');
await import('./build-types.js');
unlinkTemporaryClone();
