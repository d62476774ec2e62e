import { expect, test } from 'vitest';
import { createBox } from './box.js';
import { CLAIM, expectLanded, project, WORK } from './stories.js';

test.each([
  { engine: 'opencode', model: 'anthropic/claude-haiku-4-5', count: 2 },
  { engine: 'codex', model: 'gpt-5.4', count: 2 },
  { engine: 'gemini', model: 'gemini-2.5-pro', count: 2 },
  { engine: 'copilot', model: 'gpt-4o', count: 1 },
  { engine: 'pi', model: 'anthropic/claude-haiku-4-5', count: 1 },
])('a plan goes through $engine, with the model that was asked for', async ({ engine, model, count }) => {
  const box = await createBox({ agent: engine, script: [WORK, CLAIM], files: project(count) });
  const run = await box.ralph('run', '--engine', engine, '--model', model);

  expectLanded(box, run, { count, engine: `${engine}:${model}` });
  expect(run.out).toContain('mkdir -p out');
  const { url, raw } = box.model.requests[0];
  expect(raw).toContain('out/US-001.txt says');
  expect(JSON.parse(raw).model ?? url).toContain(model.split('/').at(-1));
});

test('a plan goes through Gemini CLI as an ACP agent, which asks for permission', async () => {
  const engines = { acp: { command: 'gemini', args: ['--acp'] } };
  const box = await createBox({
    agent: 'gemini',
    script: [WORK, CLAIM],
    files: project(2, { engine: 'acp', engines }),
  });
  expectLanded(box, await box.ralph('run'), { count: 2, engine: 'acp' });
});
