// The cases that time the proof and the browser.
import fs from 'node:fs';
import path from 'node:path';
import { Scratch } from '../test/support/scratch.js';
import {
  ADD_BUTTON,
  ADD_CHECK,
  component,
  installPackages,
  VITE_APP,
  VITE_START,
} from '../test/system/browser/apps.js';
import { env, medians, scratch, timeRalph } from './project.js';

const newProject = (files) =>
  new Scratch({}, { empty: true, dir: fs.mkdtempSync(path.join(scratch, 'project-')), root: 'shop', env }).commit(
    files,
  );

/** Uncommitted work of `count` functions with four statements each, and a test for each function. */
function proofSeconds(count) {
  const p = newProject({ 'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }' });
  for (let n = 0; n < count; n++) {
    p.write(
      `src/price${n}.js`,
      `export function price(sum) {\n  const due = sum + ${n + 1};\n  if (sum >= 100) {\n    return due - 10;\n  }\n  return due;\n}\n`,
    );
  }
  const imports = Array.from({ length: count }, (_, n) => `import { price as price${n} } from '../src/price${n}.js';`);
  const tests = imports.map(
    (_, n) => `test('${n}', () => assert.deepEqual([99, 100].map(price${n}), [${100 + n}, ${91 + n}]));`,
  );
  p.write(
    'test/price.test.js',
    ["import assert from 'node:assert';", "import test from 'node:test';", ...imports, ...tests].join('\n'),
  );
  return timeRalph(p.root, 'prove') / 1000;
}

export const evidenceCases = {
  proof: {
    what: 'The proof of 20 changed statements, with `node --test`',
    measure() {
      const [usual, large] = [5, 50].map(proofSeconds);
      return { value: usual, bar: 20, unit: ' s', detail: `${large.toFixed(0)} s for 200 statements` };
    },
  },
  browser: {
    what: 'A browser check on a Vite and React app, with and without the work',
    measure() {
      const p = newProject({ ...VITE_APP, '.ralph/config.yaml': `app:\n  start: ${VITE_START}\n` });
      installPackages(p);
      p.writeAll({ 'src/App.jsx': component(ADD_BUTTON), 'checks/add.mjs': ADD_CHECK });
      const [ms] = medians(3, () => timeRalph(p.root, 'look', 'checks/add.mjs'));
      return { value: ms / 1000, bar: 10, unit: ' s', detail: 'median of three' };
    },
  },
};
