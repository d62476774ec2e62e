import { expect, test } from 'vitest';
import { plan, project } from '../../support/project.js';

const SERVER = `import fs from 'node:fs';
import http from 'node:http';

http
  .createServer((_, response) => {
    response.setHeader('content-type', 'text/html');
    response.end(['<p>', fs.readFileSync('greeting.txt'), fs.readFileSync('name.txt')].join(' '));
  })
  .listen(process.env.PORT, '127.0.0.1');
`;

const CHECK = `export default async (page) => {
  await page.goto('/');
  await page.getByText('Hello guest').waitFor({ timeout: 5000 });
};
`;

test('a check that lands just ahead of a story holds for that story too', async () => {
  const p = project({
    'prd.json': plan(2),
    'server.mjs': SERVER,
    'greeting.txt': 'Hello',
    'name.txt': 'nobody',
    'check.sh': 'if grep -q guest name.txt; then touch "$SCRATCH/gating.flag"; fi',
    '.ralph/config.yaml': 'commands:\n  test: sh check.sh\napp:\n  start: node server.mjs\n',
  });
  p.give({ CHECK }).script(async (a) => {
    // On a loaded machine S2 may overtake, and S1 is then the one that goes back.
    if (a.attempt > 1) a.write('greeting.txt', 'Oh, Hello');
    if (a.story === 'S1') {
      a.write('name.txt', 'guest');
      a.write('checks/guest.mjs', a.data.CHECK);
      return a.say('<evidence criterion="1">browser: checks/guest.mjs</evidence>\n<promise>DONE</promise>');
    }
    await a.wait('gating');
    if (a.attempt === 1) a.write('greeting.txt', 'Bye');
    a.claim();
  });
  const out = await p.exits(0, 'run', '--parallel', '2');
  expect(out).toMatch(/browser check checks\/guest\.mjs fails/);
  expect(p.read('greeting.txt')).toBe('Oh, Hello');
});
