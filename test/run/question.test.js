// The question that a terminal puts when only blocked stories are left. The terminal itself is in test/system/views.
import { afterEach, expect, test, vi } from 'vitest';
import { runProject } from '../../src/app/run/run.ts';
import { openProject } from '../../src/config/project.ts';
import { plan, project } from '../support/project.js';

const AGENT = `if grep -q 'Use Postgres' || [ $RALPH_STORY_ID = S3 ]
then touch $RALPH_STORY_ID.txt; echo '<promise>DONE</promise>'
else echo "<promise>BLOCKED: which database for $RALPH_STORY_ID?</promise>"; fi`;

afterEach(() => vi.unstubAllEnvs());

test('blocked stories are asked about once the others are done, and tried again with the answer', async () => {
  const p = project({ 'prd.json': plan(3) });
  for (const [name, value] of Object.entries({ ...p.env, XDG_CONFIG_HOME: undefined })) vi.stubEnv(name, value);
  const [landedByThen, waits] = [[], []];
  async function ask(question) {
    landedByThen.push(p.landed());
    waits.push((await p.json('status')).run);
    return question.includes('which database for S1?') ? 'Use Postgres' : undefined;
  }

  const ending = await runProject(await openProject(p.root), { engineCommand: AGENT }, { ask });
  expect([ending.reason, landedByThen[0], p.landed()]).toEqual(['blocked', ['S3'], ['S3', 'S1']]);
  expect(waits[0]).toMatchObject({ state: 'waiting', wait: { reason: 'S1 needs an answer' } });
  expect((await p.json('status')).run.wait).toBeUndefined();
});
