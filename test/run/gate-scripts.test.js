import { expect, test } from 'vitest';
import { CHECK } from '../support/project.js';
import { doing, gated, ONCE, oneStory } from './support.js';

const behind = (script) => ({ ...gated('bash all.sh'), 'all.sh': script });
// The gate needs no make: the tracer reads the branch that is not taken too.
const inMakefile = (Makefile) => ({ ...gated('if command -v make; then make test; fi'), Makefile });

test.each([
  ['a shift in arithmetic', behind('(( x = 1 << 20 ))\nsh inner.sh\n')],
  ['a function', behind('function main { sh "$1"; }\nmain inner.sh\n')],
  ['both branches of an ifdef', inMakefile('ifdef NEVER\nS = other.sh\nelse\nS = inner.sh\nendif\ntest:\n\tsh $(S)\n')],
  ['a pattern rule', inMakefile('test: run-inner\nrun-%:\n\tsh $*.sh\n')],
])('emptying a script that a gate reaches past %s is refused', async (_, files) => {
  const p = oneStory({ ...files, 'inner.sh': CHECK }).script(doing(': > inner.sh', 'bad'));
  expect(await p.exits(1, ...ONCE)).toContain('put back inner.sh');
  expect([p.read('inner.sh'), p.landed()]).toEqual([CHECK, []]);
});
