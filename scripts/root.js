import fs from 'node:fs';
import path from 'node:path';

export const root = path.join(import.meta.dirname, '..');
export const dist = path.join(root, 'dist');

/** Undefined where there is no such file. */
export const readJson = (file) => (fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : undefined);

export const manifest = readJson(path.join(root, 'package.json'));
