// The tests to run after every edit. They have to stay under a minute on two cores.
import { defineConfig } from 'vitest/config';
import all from './vitest.config.js';

/** Folders of mostly pure tests. A slow file in one of them belongs in SLOW. */
const FOLDERS = ['checks', 'core', 'gates', 'plan', 'scripts', 'views'];
const SLOW = ['plan/encodings', 'plan/run', 'views/commands'];
const PURE = [
  'engines/{documented,failures}',
  'planning/{config,help,replies,schemas}',
  'remote/arguments',
  'sys/{clock,output,text,which}',
  'web/{address,requests}',
];
const END_TO_END = ['run/stories', 'parallel/carry-over'];

const files = (names) => names.map((name) => `test/${name}.test.js`);

export default defineConfig({
  test: {
    ...all.test,
    // A new process for each file would take a third of the time.
    isolate: false,
    include: files([...FOLDERS.map((folder) => `${folder}/**/*`), ...PURE, ...END_TO_END]),
    exclude: [...all.test.exclude, ...files(SLOW)],
  },
});
