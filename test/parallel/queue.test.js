import { expect, test } from 'vitest';
import { TEN_LINES } from '../git/support.js';
import { CHECK } from '../support/project.js';
import { leftovers, meanwhile, shop } from './support.js';

const NOTE_PASS = 'echo passed $(ls src) >> "$SCRATCH/passed"\n';

test('each story is gated once, beside the others and on those ahead, and status tells its place', async () => {
  const gate = `[ -d src ] || exit 0
    touch "$SCRATCH/gating-$(ls src | wc -l).flag"
    until [ -e "$SCRATCH/gating-3.flag" ]; do sleep 0.05; done
    if [ "$(ls src)" = S1.txt ]; then touch "$SCRATCH/ready.flag"; until [ -e "$SCRATCH/go.flag" ]; do sleep 0.05; done; fi
    ${NOTE_PASS}`;
  const agent = `case $S in
    S1) mv long.txt moved.txt;;
    S2) await gating-1; echo more >> long.txt;;
    S3) await gating-2;;
    esac; echo "- rule of $S" >> AGENTS.md`;
  const p = shop(3, agent, { 'check.sh': gate, 'long.txt': TEN_LINES, 'AGENTS.md': '# Rules\n' });
  const finish = await meanwhile(p, '--parallel', '3');
  await p.until(async () => (await p.json('status')).run.active.filter(({ step }) => step === 'queue').length === 2);
  expect((await p.ralph('status')).out).toContain('S3: 3rd in the landing queue, waits for S1, S2');
  await finish();
  expect(p.lines('sort ../passed')).toEqual(['passed S1.txt', 'passed S1.txt S2.txt', 'passed S1.txt S2.txt S3.txt']);
  expect([p.landed(), p.calls().length, leftovers(p)]).toEqual([['S1', 'S2', 'S3'], 3, []]);
  expect([p.has('long.txt'), p.read('moved.txt')]).toEqual([false, `${TEN_LINES}more\n`]);
  expect(p.read('AGENTS.md')).toBe('# Rules\n- rule of S1\n- rule of S2\n- rule of S3\n');
});

test('a story behind one that its reviewer refuses lands without that work, and is reviewed once', async () => {
  const p = shop(2, '', { 'check.sh': CHECK + NOTE_PASS }).script(
    async (a) => {
      if (a.story === 'S2') await a.wait('S1-in-review');
      a.finish();
    },
    async (a) => {
      a.raise(`${a.story}-in-review`);
      await a.wait('S2-in-review');
      a.verdict(a.story === 'S1' ? 'FAIL: not asked for' : 'PASS');
    },
  );
  await p.exits(1, 'run', '--parallel', '2', '--review', 'always', '--max-attempts', '1');
  expect([p.landed(), p.lines('ls src'), p.calls().length]).toEqual([['S2'], ['S2.txt'], 2]);
  expect(p.calls('review').map(({ prompt }) => prompt.includes('b/src/S1.txt'))).toEqual([true, false]);
  expect(p.lines('cat ../passed').slice(1)).toEqual(['passed S1.txt', 'passed S1.txt S2.txt', 'passed S2.txt']);
});

test('what a formatter does to the files of a story ahead is no conflict once that story has failed', async () => {
  const gate = `[ -d src ] || exit 0
    touch "$SCRATCH/gating.flag"
    if [ "$(ls src)" = S1.txt ]; then until [ -e "$SCRATCH/go.flag" ]; do sleep 0.05; done; exit 1; fi
    sed -i s/untidy/tidy/ notes.txt; touch "$SCRATCH/tidied"`;
  const agent = 'if [ $S = S1 ]; then echo untidy >> notes.txt; else await gating; fi';
  const p = shop(2, agent, { 'check.sh': gate, 'notes.txt': 'first\n' });
  const { done } = p.start(['run', '--parallel', '2', '--max-attempts', '1']);
  await p.wait('gating');
  const isWaiting = ({ story, step }) => story === 'S2' && step === 'queue';
  await p.until(async () => (await p.json('status')).run.active.some((one) => isWaiting(one) && p.has('../tidied')));
  p.raise('go');
  await done;
  expect([p.landed(), p.calls().length, p.read('notes.txt')]).toEqual([['S2'], 2, 'first\n']);
});

const ONE_PORT = `mkdir "$SCRATCH/port" || { touch "$SCRATCH/clashed"; exit 1; }
  trap 'rmdir "$SCRATCH/port"' EXIT; trap exit TERM
  [ ! -d src ] || for i in 1 2 3 4 5 6 7 8 9 10; do [ -e "$SCRATCH/clashed" ] || sleep $PAUSE; done`;

test('a gate that cannot run twice at once fails no honest work', async () => {
  const p = shop(3, 'together S1 S2 S3', { 'check.sh': `PAUSE=2; ${ONE_PORT}` });
  const out = await p.exits(0, 'run', '--parallel', '3', '--max-attempts', '1');
  expect([p.has('../clashed'), p.calls().length, out.includes('flaky')]).toEqual([true, 3, false]);
});

test('parallel_gates keeps gates apart', async () => {
  const p = shop(2, 'together S1 S2', { 'check.sh': `PAUSE=0.1; ${ONE_PORT}`, config: 'parallel_gates: 1\n' });
  await p.exits(0, 'run', '--parallel', '2');
  expect(p.has('../clashed')).toBe(false);
});

test('a story that loses the tests of one ahead of it needs a review', async () => {
  const gate = `{ echo '<testsuite><testcase name="old"/>'; [ -e src/S2.txt ] || [ ! -e src/S1.txt ] || echo '<testcase name="new"/>'
    echo '</testsuite>'; } > report.xml
    if [ "$(ls src)" = S1.txt ]; then touch "$SCRATCH/gating.flag"; until [ -e "$SCRATCH/both.flag" ]; do sleep 0.05; done; fi
    [ ! -e src/S2.txt ] || touch "$SCRATCH/both.flag"`;
  const p = shop(2, '[ $S = S1 ] || await gating', {
    'check.sh': gate,
    '.gitignore': 'report.xml\n',
    '.ralph/config.yaml': 'commands:\n  test:\n    run: sh check.sh\n    junit: report.xml\n',
  });
  await p.exits(0, 'run', '--parallel', '2');
  expect([p.calls().length, p.calls('review').map(({ story }) => story)]).toEqual([2, ['S2']]);
  expect(p.calls('review')[0].prompt).toMatch(/1 passing test gone/);
});

test('work that is red in a gate which another story has brought since costs no attempt', async () => {
  const agent = `case $S$TRY in
    S11) await S2; printf 'test:\\n\\t@! ls src/S2.txt || ls mended\\n' > Makefile;;
    S21) raise S2; landed S1;;
    S22) touch mended;;
    esac`;
  const p = shop(2, agent, { '.ralph/config.yaml': '' });
  await p.exits(0, 'run', '--parallel', '2', '--max-attempts', '1');
  expect(p.calls().at(-1).prompt).toContain('together with what landed meanwhile');
});
