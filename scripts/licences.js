import fs from 'node:fs';
import path from 'node:path';
import { dist, readJson, root } from './root.js';

const PACKAGE_DIR = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

function noticeOf(dir) {
  const { name, version, license } = readJson(path.join(dir, 'package.json'));
  const files = fs.readdirSync(dir).filter((file) => /^(licen[cs]e|copying|notice)/i.test(file));
  const texts = files.map((file) => fs.readFileSync(path.join(dir, file), 'utf8').trim());
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

/** Writes the licence of every package that went into these esbuild results, which need `metafile: true`, or `copied`. */
export function writeLicences(bundles, copied = []) {
  const inputs = [...bundles.flatMap(({ metafile }) => Object.keys(metafile.inputs)), ...copied];
  const dirs = new Set(inputs.flatMap((input) => PACKAGE_DIR.exec(input) ?? []));
  const notices = [...dirs].sort().map((dir) => noticeOf(path.resolve(root, dir)));
  const sections = ['Ralph bundles the packages below.', ...notices];
  fs.writeFileSync(path.join(dist, 'THIRD-PARTY-LICENCES.txt'), `${sections.join(`\n\n${'-'.repeat(80)}\n\n`)}\n`);
}
