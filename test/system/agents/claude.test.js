import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createBox } from './box.js';
import { faults } from './model.js';
import { CLAIM, expectLanded, idsOf, project, WORK, WRITE_NOTE } from './stories.js';

const firstRequests = (box) => box.model.requests.filter(({ step }) => step === 0);

test('three stories land, each from a fresh agent, and a false claim does not', async () => {
  const script = ({ step }) => {
    if (step > 0) return CLAIM;
    return firstRequests(box).length === 2 ? { shell: 'echo broken > "out/$RALPH_STORY_ID.txt"' } : WORK;
  };
  const box = await createBox({ agent: 'claude', script, files: project(3) });
  const run = await box.ralph('run');

  expectLanded(box, run, { count: 3, engine: 'claude' });
  const [one, two, three] = idsOf(3).map((id) => expect.stringContaining(`out/${id}.txt says`));
  expect(firstRequests(box).map(({ raw }) => raw)).toEqual([one, two, two, three]);
  expect(run.out).toContain(WORK.text);
  expect(run.out).toContain('mkdir -p out');
});

test('a usage limit is waited out, at the cost of no attempt and no work', async () => {
  let resetsAt;
  const script = ({ step, at }) => {
    if (!resetsAt && step === 0) return WORK;
    resetsAt ??= Math.ceil(at / 1000) + 4;
    return at < resetsAt * 1000 ? faults.usageLimit(resetsAt) : CLAIM;
  };
  const box = await createBox({ agent: 'claude-subscription', script, files: project(1) });
  const run = await box.ralph('run', '--max-attempts', '1', '--max-iterations', '1');

  expectLanded(box, run, { count: 1, engine: 'claude' });
  expect(run.out).toContain("You've hit your");
  expect(box.model.requests.map(({ at }) => at >= resetsAt * 1000)).toEqual([false, false, true]);
});

test('a bad key stops the run long before Claude Code would give up', async () => {
  const box = await createBox({ agent: 'claude', script: [faults.badKey()], files: project(1) });
  const { code, out } = await box.ralph('run');

  expect(code, out).toBe(3);
  expect(out).toContain('claude auth login');
  expect(box.model.requests.length).toBeLessThan(10);
});

test('a background task does not hold up a story that is claimed', async () => {
  const script = [WORK, { shell: 'sleep 9999', extra: { run_in_background: true } }, CLAIM];
  const box = await createBox({ agent: 'claude', script, files: project(1) });
  expectLanded(box, await box.ralph('run'), { count: 1, engine: 'claude' });
});

test('as root it refuses, and Ralph passes on its words and the ways out', async () => {
  const box = await createBox({ agent: 'claude', script: [WORK, CLAIM], files: project(1), asRoot: true });
  const { code, out } = await box.ralph('run');

  expect(code, out).toBe(3);
  const words = out.replace(/\s+/g, ' ');
  expect(words).toContain('cannot be used with root/sudo privileges');
  expect(words).toContain('ordinary user');
  expect(words).toContain('[--permission-mode, acceptEdits, --allowedTools, Bash]');
  expect(box.model.requests).toEqual([]);
  expect(box.git('rev-list', '--count', 'HEAD')).toBe('1');
});

test('as root it works with the tools that the config allows', async () => {
  const engines = { claude: { args: ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'] } };
  const box = await createBox({ agent: 'claude', script: [WORK, CLAIM], files: project(1, { engines }), asRoot: true });
  expectLanded(box, await box.ralph('run'), { count: 1, engine: 'claude' });
});

test('under --sandbox a story lands, and the home folder stays as it was', async () => {
  const script = [{ shell: `touch ~/outside.txt; ${WRITE_NOTE}` }, CLAIM];
  const box = await createBox({ agent: 'claude', script, files: project(1) });

  expectLanded(box, await box.ralph('run', '--sandbox'), { count: 1, engine: 'claude' });
  expect(box.model.requests.at(-1).raw).toContain('Read-only file system');
  expect(fs.existsSync(path.join(box.root, 'home/outside.txt'))).toBe(false);
});
