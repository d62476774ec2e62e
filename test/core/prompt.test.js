import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { implementPrompt } from '../../src/loop/prompts.ts';

const template = (name) => fs.readFileSync(new URL(`../../prompts/${name}.md`, import.meta.url), 'utf8');

/** Every part of the prompt that can grow is `count` times `text`. */
function promptWith(text, count) {
  const many = (make) => Array.from({ length: count }, (_, i) => make(`${text} no. ${i + 1}`));
  const lines = many((line) => `- ${line}`).join('\n');
  const failure = { reason: text, detail: lines };
  const settings = { source: 'plan', rules: many(String), neverTouch: [] };
  const blocked = many((reason) => ({ id: 'S0', title: text, reason }));
  const history = {
    failure,
    redAtStart: { ...failure, gate: {} },
    messages: [{ kind: 'advice', question: lines, text: lines }],
    notes: many(String),
    blocked,
  };
  const gateFiles = { files: [], allowed: [], named: [] };
  const checks = async () => ({ listGateFiles: () => gateFiles });
  const context = {
    services: { template, checks, ralphCommand: () => 'ralph', userPrompt: () => ({}), readsAgentsFile: () => true },
    workspace: { planFiles: { paths: { plan: 'prd.json', progress: 'progress.txt' } } },
    job: { settings, engine: {}, gates: [], sources: [], ...history },
    story: { id: 'S1', title: 'Log in', criteria: ['a wrong password is refused'], verify: [], notes: lines },
    planFiles: { progress: `## Codebase Patterns\n${lines}\n${many((line) => `## ${line}`).join('\n')}` },
  };
  return implementPrompt(context, { paths: [] });
}

test("Ralph's part stays under 32 KB however long the history, and keeps the story", () => {
  const text = fc.tuple(fc.constantFrom('a', '語', '😀', '`', 'a\n'), fc.integer({ min: 1, max: 600 }));
  const property = fc.asyncProperty(text, fc.integer({ min: 1, max: 300 }), async ([piece, length], count) => {
    const prompt = await promptWith(piece.repeat(length), count);
    expect(Buffer.byteLength(prompt)).toBeLessThan(32 * 1024);
    expect(prompt).toMatch(/<promise>DONE<\/promise>.*a wrong password is refused/s);
  });
  return fc.assert(property, { seed: 11, numRuns: 25 });
});

test('what has to go is the oldest, and the agent is told where to find it', async () => {
  const prompt = await promptWith('a lesson', 3000);
  expect(prompt).toContain('a lesson no. 3000\n\nThese are the latest. Read the others in `progress.txt`');
  expect(prompt).toContain('Read the others in `.ralph/config.yaml`');
});
