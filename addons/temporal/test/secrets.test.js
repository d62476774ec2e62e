import { expect, test } from 'vitest';
import { random } from '../../../test/support/keys.js';
import { plan, story, useServer } from './support/index.js';

const fleet = useServer();
const KEY = random('fleet');

/** Every object that was ever pushed, whether a ref still has it or not. */
const objects = (p, format) => p.sh(`git -C ../shop.git cat-file --batch-all-objects ${format}`);

test("neither a worker's secret nor a huge file reaches the remote or the server", async () => {
  const p = fleet({ 'prd.json': plan([story(1), story(2)]) }).script((a) => {
    const key = a.env.PAY_SECRET;
    if (a.story === 'S2') a.sh(a.attempt === 1 ? 'truncate -s 51M data.bin' : 'true');
    if (a.story === 'S1' || a.attempt === 1) a.write(`${a.story}.js`, key);
    else a.sh('rm -f S2.js');
    a.write('progress.txt', `${a.read('progress.txt')}\n## ${a.story}\nUsed ${key}\n`);
    a.work();
    a.say(`Tested with ${key}\n<promise>DONE</promise>`);
  });
  await p.worker('ant', [], { PAY_SECRET: KEY });
  const { out } = await p.launch('--max-attempts', '2').done;

  expect(p.landedInRemote(), out).toEqual(['S2']);
  expect(p.notices().join()).toContain('Kept out of the remote, for a secret or for size: S1.js');
  const [shelf] = p.inRemote('for-each-ref --format="%(refname)" refs/ralph/shelved');
  expect(p.inRemote(`show --format= --name-only ${shelf}`)).toEqual(['src/S1.txt']);
  expect(objects(p, '--batch-check')).not.toMatch(/blob \d{8}/);
  expect(objects(p, '--batch')).not.toContain(KEY);
  const payloads = JSON.stringify(await p.histories(), (key, value) => (key === 'data' ? atob(value) : value));
  expect(payloads).toContain('Tested with [secret: PAY_SECRET]');
  expect(payloads).not.toContain(KEY);
});

test('work that a local run left behind goes to the fleet without its secret', async () => {
  const p = fleet({ 'prd.json': plan(1), '.gitignore': '.env\n', '.env': `PAY_SECRET=${KEY}\n` }).script((a) => {
    if (a.n === 1) a.sh('cp .env .env.bak');
    a.finish();
  });
  await p.ralph('run', '--max-iterations', '1');
  await p.worker('ant');
  expect(await p.run(0)).toContain('Kept out of the remote');
  expect(objects(p, '--batch')).not.toContain(KEY);
});
