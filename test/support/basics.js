// What every kind of scratch project is made of. It needs no test runner, so scripts can use it too.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const RALPH = path.join(import.meta.dirname, '../../dist/ralph.js');

/** For `expect.poll`, on a loaded machine. */
export const PATIENT = { timeout: 40_000, interval: 100 };

export const GIT_CONFIG = '[user]\nname = User\nemail = user@example.com\n';

/** The caller removes it. */
export const tempDir = (parent = os.tmpdir()) => fs.realpathSync(fs.mkdtempSync(path.join(parent, 'ralph-test-')));

export function writeFile(file, text, mode) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode });
}

/** What is not text is written as JSON, and a script is made executable. */
export function writeFiles(root, files) {
  for (const [name, content] of Object.entries(files)) {
    const text = typeof content === 'string' ? content : JSON.stringify(content, null, 2);
    writeFile(path.resolve(root, name), text, text.startsWith('#!') ? 0o755 : 0o644);
  }
}
