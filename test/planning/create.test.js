import { expect, test } from 'vitest';
import { PRD, QUESTIONS, workshop } from './support.js';

const FILE = 'tasks/prd-auth.md';
const tagged = (text) => `Done.\n<prd>\n${text}\n</prd>`;

test('asks, takes the answers, and writes a PRD with decisions and assumptions', async () => {
  const shop = workshop();
  shop.script(QUESTIONS, tagged(PRD));
  const { code, stdout } = await shop.ralph(['prd', 'create', 'auth', 'Add', '$(login) {{name}}'], {
    input: '1B 2C and no captcha\n',
  });
  expect(code).toBe(0);
  expect(stdout).toContain('3. Is there a reset?\nA. Yes\nB. Not yet (suggested)');
  const [first, second] = shop.prompts();
  expect(first).toContain('Add $(login) {{name}}');
  expect(second).toMatch(
    /decided:\n\n- Who can register\? Invited people\n- Where is the session\? In Redis\n.*no captcha/,
  );
  expect(shop.read(FILE)).toMatch(/^# PRD: Login.*## Decisions.*In Redis.*## Assumptions.*reset\? Not yet/s);
  expect(await shop.json('prd', 'lint', FILE)).toMatchObject({ findings: [] });
});

test('--yes records the suggestions as assumptions, and keeps a copy of the PRD that it replaces', async () => {
  const shop = workshop({ [FILE]: 'Mine.' });
  shop.script(QUESTIONS, tagged(PRD));
  expect((await shop.ralph(['prd', 'create', 'auth', 'Login'])).code).toBe(2);
  expect(shop.prompts()).toEqual([]);
  const { assumptions, backup } = await shop.json('prd', 'create', '../Auth', 'Login', '--yes');
  expect(assumptions).toEqual([
    'Who can register? Anyone',
    'Where is the session? In a cookie',
    'Is there a reset? Not yet',
  ]);
  expect([shop.read(backup), shop.read(FILE).includes('## Decisions')]).toEqual(['Mine.', false]);
});

test('sends back a PRD with a ticked box, and then one without non-goals', async () => {
  const shop = workshop();
  shop.script(
    QUESTIONS,
    tagged(PRD.replace('[ ]', '[x]')),
    tagged(PRD.replace('## Non-Goals', '## Later')),
    tagged(PRD),
  );
  expect((await shop.ralph(['prd', 'create', 'auth', '--yes'])).code).toBe(0);
  expect(shop.prompts()[2]).toContain('- US-001 is marked done');
  expect(shop.prompts()[3]).toContain('- There is no "## Non-Goals" section');
  expect(shop.read(FILE)).toContain(PRD);
});

test('a piped answer that names no option writes nothing', async () => {
  const shop = workshop();
  shop.script(QUESTIONS, tagged(PRD));
  const { code, stderr } = await shop.ralph(['prd', 'create', 'auth'], { input: '1F' });
  expect([code, shop.exists(FILE)]).toEqual([2, false]);
  expect(stderr).toContain('no option F');
});

test('uses the first agent CLI that is installed, and passes on what it says about its login', async () => {
  const shop = workshop();
  const answerWith = (...results) => {
    for (const [at, result] of results.entries())
      shop.write({ [`../answer${at}`]: `${JSON.stringify({ type: 'result', ...result })}\n` });
  };
  shop.link('cat');
  shop.write({
    '../bin/claude':
      '#!/bin/sh\necho "$@" > ../args\ncase $(cat) in *"<prd>"*) cat ../answer1 ;; *) cat ../answer0 ;; esac',
  });
  answerWith({ is_error: true, result: 'Not logged in · Please run /login' });
  expect(await shop.ralph(['prd', 'create', 'auth'])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('Not logged in'),
  });

  answerWith({ subtype: 'success', result: QUESTIONS }, { subtype: 'success', result: tagged(PRD) });
  expect((await shop.ralph(['prd', 'create', 'auth', '--model', 'opus'])).code).toBe(0);
  expect(shop.read('../args')).toContain('--model opus');
  expect(shop.read(FILE)).toContain(PRD);
});

test('without an engine it exits 3', async () => {
  expect((await workshop().ralph(['prd', 'create', 'auth'])).code).toBe(3);
});
