import { expect, test } from 'vitest';
import { copiesOf } from '../../src/loop/copies.ts';
import { treeIn } from '../../src/workspace/tree.ts';
import { project } from '../support/project.js';

/** Runs `command` as a trial of the proof, while a gate of the same name holds the port. */
function besideAGate() {
  const p = project({}, { empty: true });
  const scope = { home: p.root, prefix: '', emit() {}, environment: () => ({}), confine() {} };
  const options = { job: { settings: { gateTimeoutMs: 50_000 } }, signal: new AbortController().signal };
  const tree = treeIn(scope, { git: { dir: p.root } }, options);
  const workspace = { localFiles: async () => ({ ignored: [] }), withTree: (_, __, use) => use(tree) };
  const withCopy = copiesOf({ ...options, workspace, services: { logFile() {} } });
  return async (command) => {
    p.sh('rm -f runs');
    const holding = 'mkdir port; until [ -e runs ]; do sleep 0.02; done; rmdir port';
    const gate = tree.runGate({ name: 'test', command: holding });
    await p.until(() => p.has('port'));
    const trial = { name: 'test', command: `${command}; code=$?; echo ran >> runs; exit $code` };
    const { status } = await withCopy('work', true, (copy) => copy.run(trial, { env: {} }));
    await gate;
    return [status, p.lines('cat runs').length];
  };
}

test('a trial that is red because its port is taken proves nothing', async () => {
  const tryOut = besideAGate();
  expect(await tryOut('test ! -e port')).toEqual(['pass', 2]);
  expect(await tryOut('false')).toEqual(['fail', 2]);
});

test('a red trial stands where its gate has passed beside itself', async () => {
  const tryOut = besideAGate();
  expect(await tryOut('true')).toEqual(['pass', 1]);
  expect(await tryOut('false')).toEqual(['fail', 1]);
});
