// Each way in that the README offers, from a fresh clone of the files as they are now.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { tempDir } from '../support/basics.js';

const root = path.join(import.meta.dirname, '../..');
const scratch = tempDir();
const origin = path.join(scratch, 'origin');
const env = {
  // The npm that runs these tests has put its own settings and this checkout's tools into the environment.
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|ca))/.test(name))),
  PATH: process.env.PATH.split(':')
    .filter((dir) => !dir.includes('node_modules'))
    .join(':'),
  TMPDIR: scratch,
  XDG_CONFIG_HOME: path.join(scratch, 'config'),
  XDG_STATE_HOME: path.join(scratch, 'state'),
  npm_config_prefer_offline: 'true',
};

async function run(cwd, command, ...args) {
  try {
    return (await promisify(execFile)(command, args, { cwd, env })).stdout;
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`);
  }
}

async function freshClone(name) {
  await run(scratch, 'git', 'clone', '-q', origin, name);
  return path.join(scratch, name);
}

async function expectGlobalInstall(name, source) {
  const prefix = path.join(scratch, name);
  await run(scratch, 'npm', 'install', '--global', '--prefix', prefix, source);
  expect(await run(scratch, path.join(prefix, 'bin/ralph'), '--help')).toContain('prove');
  expect(await run(scratch, path.join(prefix, 'bin/ralph-loop'), '--help')).toContain('--max-iterations');
  const script = `console.log(Object.keys(await import('ralph')))`;
  expect(await run(path.join(prefix, 'lib'), 'node', '--input-type=module', '-e', script)).toContain('RalphError');
  await run(path.join(prefix, 'lib/node_modules/ralph'), 'node', '-e', `require('playwright-core').chromium.name()`);
  return path.join(prefix, 'lib');
}

beforeAll(async () => {
  const files = await run(root, 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0').filter((file) => file && fs.existsSync(path.join(root, file)))) {
    fs.cpSync(path.join(root, file), path.join(origin, file));
  }
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
  await run(origin, 'git', 'init', '-q');
  await run(origin, 'git', 'add', '-A');
  await run(origin, 'git', ...identity, 'commit', '-qm', 'Snapshot');
});

afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));

test('npm start installs, builds and runs the demo, and npm test then installs nothing', async () => {
  const clone = await freshClone('started');
  expect(await run(clone, 'npm', 'start')).toMatch(/scripted/i);
  const witness = path.join(clone, 'node_modules/.witness');
  fs.writeFileSync(witness, '');
  await run(clone, 'npm', 'test', '--', 'test/sys/which');
  expect(fs.existsSync(witness)).toBe(true);
});

test('a packed tarball has working commands, types that stand alone, and licences', async () => {
  const clone = await freshClone('packed');
  const [{ filename }] = JSON.parse(await run(clone, 'npm', 'pack', '--json'));
  const lib = await expectGlobalInstall('from-tarball', path.join(clone, filename));
  expect(await run(scratch, path.join(lib, '../bin/ralph'), 'demo')).toContain('Proof: shown');

  const licences = fs.readFileSync(path.join(lib, 'node_modules/ralph/dist/THIRD-PARTY-LICENCES.txt'), 'utf8');
  expect(licences).toMatch(/^commander [\d.]+ \(MIT\)$[\s\S]*Permission is hereby granted/m);

  const consumer = `
    import { RalphError } from 'ralph';
    // @ts-expect-error: the types are real
    new RalphError('no such code', '', { next: '' });`;
  fs.writeFileSync(path.join(lib, 'consumer.mts'), consumer);
  const nodeTypes = ['--types', 'node', '--typeRoots', path.join(root, 'node_modules/@types')];
  const tsc = path.join(root, 'node_modules/.bin/tsc');
  await run(lib, tsc, '--noEmit', '--strict', '--module', 'nodenext', ...nodeTypes, 'consumer.mts');
});

test('a global install from git has working commands', async () => {
  await expectGlobalInstall('from-git', `git+file://${origin}`);
});
