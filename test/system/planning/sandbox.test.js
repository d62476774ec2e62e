import { expect, test } from 'vitest';
import { fenced, story, workshop } from '../../planning/support.js';

test("the planning agent and the gates that init tries follow the config's sandbox", async () => {
  const answer = fenced({ userStories: [story('US-001')] });
  const config = {
    sandbox: { enabled: true, hidden: ['~/diary'] },
    engine_command: 'sh agent.sh',
    commands: { test: '! test -s ~/diary' },
  };
  const shop = workshop({
    '.ralph/config.yaml': config,
    'notes.md': 'A login.',
    'agent.sh': `test -s ~/diary || printf %s '${answer}'`,
  });
  shop.write({ '../home/diary': 'Private.' });
  shop.link('bwrap');
  expect((await shop.ralph(['init', '--yes'])).stdout).toContain('test passed');
  expect((await shop.ralph(['prd', 'convert', 'notes.md'])).code).toBe(0);
});
