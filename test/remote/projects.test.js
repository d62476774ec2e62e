import fs from 'node:fs';
import { expect, test } from 'vitest';
import { writeFile } from '../support/basics.js';
import { makeHome } from './home.js';

const listed = async (user) => JSON.parse((await user.ralph(['projects', '--json'])).stdout).projects;
const names = async (user) => (await listed(user)).map(({ name, root }) => `${name}=${root.replace(user.home, '~')}`);

test('a project is added from a subfolder, used from anywhere whatever its case, and forgotten', async () => {
  const user = makeHome();
  expect((await user.ralph(['projects'])).stdout).toContain('ralph projects add');
  expect((await user.ralph(['projects', 'add'], { cwd: user.at('shop/.ralph') })).stdout).toContain('-p shop status');

  const { stdout } = await user.ralph(['-p', 'Shop', 'status', '--json', '--prd', 'prd.json'], { cwd: '/' });
  expect(JSON.parse(stdout)).toMatchObject({ total: 2, done: 0 });

  expect((await user.ralph(['projects', 'remove', 'shop'])).code).toBe(0);
  expect(await listed(user)).toEqual([]);
  expect(user.git('status', '--porcelain')).toBe('');
});

test('a name and a folder can be given in each natural way', async () => {
  const user = makeHome();
  for (const folder of ['blog', 'my notes', 'old/blog']) fs.mkdirSync(user.at(folder), { recursive: true });
  for (const args of [['blog'], ['old/blog'], ['./my notes', 'notes'], ['store', '~/shop'], ['store', 'shop']]) {
    expect((await user.ralph(['projects', 'add', ...args], { cwd: user.home })).stderr).toBe('');
  }
  expect(await names(user)).toEqual(['blog=~/blog', 'blog-2=~/old/blog', 'notes=~/my notes', 'store=~/shop']);
});

test('what cannot work is refused with its remedy, and the list stays as it was', async () => {
  const user = makeHome();
  await user.ralph(['projects', 'add']);
  for (const [args, words] of [
    [['projects', 'add', 'shop', user.home], /already the name of .*\n.*projects remove shop/],
    [['projects', 'add', 'a=b'], /cannot be a project's name/],
    [['projects', 'add', 'other', 'nowhere'], /There is no folder/],
    [['projects', 'remove', 'shoe'], /There are: shop\./],
    [['-p', 'shoe', 'status'], /no project named "shoe".*\n.*: ralph projects add/],
    [['-p', 'shop', 'pr'], /`ralph -p shop run`/],
  ]) {
    expect(await user.ralph(args)).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(words) });
  }
  expect(await names(user)).toEqual(['shop=~/shop']);
});

test('vaibhav’s list is read however it was saved, and never written', async () => {
  const user = makeHome();
  const text = '\ufeff# mine\r\n\r\nshop = "~/shop"\r\nnonsense\r\nodd=$HOME/a=b';
  writeFile(user.at('.config/vaibhav/projects'), text);
  expect(await names(user)).toEqual(['odd=~/a=b', 'shop=~/shop']);
  await user.ralph(['projects', 'remove', 'shop']);
  expect(await names(user)).toEqual(['odd=~/a=b']);
  await user.ralph(['projects', 'add']);
  expect(await names(user)).toEqual(['odd=~/a=b', 'shop=~/shop']);
  expect(fs.readFileSync(user.at('.config/vaibhav/projects'), 'utf8')).toBe(text);
});

test('the list shows each project’s state, also beside broken ones and on a narrow screen', async () => {
  const user = makeHome();
  writeFile(user.at('.config/ralph/projects'), 'shop=~/shop\ngone=~/unplugged\nbare=~/bin\n');
  writeFile(user.at('block-US-002'), '');
  await user.ralph(['run']);

  expect((await user.ralph(['projects'])).stdout.split('\n').map((line) => line.split(/ {2,}/))).toEqual([
    ['bare', 'There is no plan.', '~/bin'],
    ['gone', 'its folder is gone', '~/unplugged'],
    ['shop', expect.stringMatching(/^1\/2 done, 1 blocked, stopped \w+ ago$/), '~/shop'],
    [''],
  ]);
  expect((await user.ralph(['projects'], { env: { COLUMNS: '40' } })).stdout).not.toMatch(/.{42}/);
  expect(await listed(user)).toMatchObject([
    { error: { next: expect.stringContaining('--prd') } },
    { error: { next: expect.stringContaining('ralph projects remove gone') } },
    { branch: 'ralph/online-checkout', total: 2, done: 1, blocked: 1, run: { state: 'ended' } },
  ]);
});
