import fs from 'node:fs';
import { expect, test } from 'vitest';
import { PATIENT } from '../support/basics.js';
import { stage } from './stage.js';
import { attempt, blocks, CONTROL, calls, ended, gate, HOSTILE, lands, returns, says, started } from './story.js';

const untimed = (text) => text.replace(/^\d\d:\d\d:\d\d /gm, '');

test('status names each agent, its worker, and the last action with its age', async () => {
  const { begin, ralph } = stage({ settings: { slots: 2 } });
  begin().play(blocks('US-001', 'needs a key'), attempt('US-002', { worker: 'oak' }), attempt('US-003'));
  expect((await ralph(['status'])).stdout.replace(/\b(\d+m )?[\d.]+s\b/g, 'T')).toBe(`\
shop
Branch: ralph/accounts
0/3 stories complete

✗ US-001  blocked  Sign up
    needs a key
● US-002  running  Log in  on oak
● US-003  running  Log out

Running.
US-002: working, T, on oak, claude
US-003: working, T, claude
2 iterations in T, cost unknown
Follow it with: ralph watch
`);
});

test('status says what a killed run did last, and how to go on', async () => {
  const { begin, ralph } = stage();
  const run = begin();
  run.play(attempt('US-001'), calls('US-001', 'a', 'npm run migrate'));
  run.die();
  const { stdout } = await ralph(['status'], { RALPH_REACHED_AS: 'desk' });
  expect(stdout).toMatch(
    /was killed.*\nLast action, .+ ago: Bash npm run migrate\n.*\nGo on with: ralph --host desk run --resume\n$/,
  );
});

test('colour is for terminals, unless it is forced; NO_COLOR wins', async () => {
  const { ralph } = stage();
  const settings = [{}, { FORCE_COLOR: '1' }, { FORCE_COLOR: '1', NO_COLOR: '1' }];
  const results = await Promise.all(settings.map((variables) => ralph(['status'], variables)));
  expect(results.map(({ stdout }) => stdout.includes('\x1b['))).toEqual([false, true, false]);
});

test('logs give a quick call one line, and say whose each line is', async () => {
  const { begin, ralph } = stage({ settings: { slots: 2 } });
  begin().play(
    attempt('US-001'),
    attempt('US-002'),
    calls('US-001', 'a', 'make'),
    calls('US-002', 'a', 'ls'),
    returns('US-002', 'a', true),
    says('US-002', 'Two\nlines'),
    returns('US-001', 'a', false),
    gate('US-002'),
  );
  expect(untimed((await ralph(['logs'])).stdout).split('US-002 Log in\n')[1]).toBe(`\
[US-002]   ✓ Bash ls
[US-001]   › Bash make
[US-002]   │ Two
[US-002]   │ lines
[US-001]   ✗ Bash make (failed)
[US-002] ✓ test passed (1.2s)
`);
});

test("a story's logs span the runs of its plan, and no other plan's", async () => {
  const { begin, ralph } = stage();
  const others = { planKey: 'old.json#', stories: started({ titles: ['Something else'] }).stories };
  for (const [index, changes] of [others, {}, {}].entries()) {
    const run = begin(`2030011${index}-220000-0000`, changes);
    run.play(attempt('US-001'), says('US-001', `night ${index}`), says('US-002', 'night of another story'), ended);
    run.die();
  }
  const [known, unknown, idle] = await Promise.all(['us-001', 'US-9', 'US-003'].map((id) => ralph(['logs', id])));
  expect(known.stdout.match(/night.*/g)).toEqual(['night 1', 'night 2']);
  expect(unknown).toMatchObject({ code: 2, stderr: expect.stringContaining('US-001, US-002, US-003') });
  expect(idle).toMatchObject({ code: 0, stdout: 'No agent has worked on US-003 yet.\n' });
});

test.each([['logs', '-f'], ['watch']])(
  'piped, %s shows a slow call at once, and ends with the run',
  async (...args) => {
    const { begin, ralph } = stage();
    const run = begin();
    const following = ralph(args);
    run.play(attempt('US-001'), calls('US-001', 'a', 'make'));
    await expect.poll(following.printed, PATIENT).toContain('› Bash make');
    run.play(returns('US-001', 'a', true), lands('US-001'), { ...ended, next: 'See the evidence with: ralph report' });
    const { code, stdout } = await following;
    expect(code).toBe(0);
    expect(untimed(stdout)).toMatch(/✓ Bash make\n.*c0ffee1\n\n1\/3 stories complete\n(.*\n)+See the evidence.*\n$/);
  },
);

test('no view lets a control character through, and JSON keeps the text whole', async () => {
  const { begin, ralph } = stage({ titles: [HOSTILE, HOSTILE], project: HOSTILE, branch: HOSTILE });
  begin().play(blocks('US-001', HOSTILE), attempt('US-002', { worker: HOSTILE }), says('US-002', HOSTILE));
  const commands = ['logs --json', 'logs', 'status', 'status --json', 'report', 'report --json', 'report --markdown'];
  const outputs = await Promise.all(commands.map(async (command) => (await ralph(command.split(' '))).stdout));
  for (const output of outputs) {
    expect(output).toContain('US-001');
    expect(output).not.toMatch(CONTROL);
  }
  expect(JSON.parse(outputs[0].trim().split('\n').at(-1)).activity.text).toBe(HOSTILE);
});

test('a repeated prompt is not counted as a story that is left open', async () => {
  const stories = [{ id: 'loop', title: 'Tidy up', dependsOn: [], state: 'open' }];
  const { root, begin, ralph } = stage({ stories, settings: { source: 'prompt', planFile: undefined } });
  fs.rmSync(`${root}/prd.json`);
  begin().play({ ...ended, message: 'Ran 2 iterations.' });
  for (const { stdout } of await Promise.all(
    [['status'], ['report'], ['report', '--markdown']].map((args) => ralph(args)),
  )) {
    expect(stdout).toContain('Ran 2 iterations.');
    expect(stdout).not.toMatch(/stories|open|ralph run/);
  }
});
