// A config that is there must not be passed over in silence.
import { expect, onTestFinished, test, vi } from 'vitest';
import { loadConfig } from '../../src/config/index.ts';
import { matches } from '../../src/sys/globs.ts';
import { project } from '../support/project.js';

function folder(files) {
  const p = project({ '.ralph/config.yaml': null, ...files }, { git: false });
  vi.stubEnv('XDG_CONFIG_HOME', p.at('xdg'));
  onTestFinished(() => vi.unstubAllEnvs());
  return p;
}

test('config.yml is read, but not beside config.yaml', async () => {
  const p = folder({ '.ralph/config.yml': 'model: a\n', 'xdg/ralph/config.yml': 'rules: [b]\n' });
  expect(await loadConfig(p.root)).toMatchObject({ defaults: { model: 'a' }, rules: ['b'], warnings: [] });
  p.write('.ralph/config.yaml', '');
  await expect(loadConfig(p.root)).rejects.toThrow('two configs');
});

test.each(['.ralph.yaml', 'ralph.yml', '.ralph/config.json', 'xdg/ralph/config.toml'])('%s is named', async (file) => {
  const { warnings } = await loadConfig(folder({ [file]: '' }).root);
  expect(warnings).toEqual([expect.stringContaining(`${file} is not read`)]);
});

test.each([
  '.env, secrets/**',
  '.env,secrets/',
  '.env secrets/**',
  '.env; "secrets/**"',
  '\n    .env\n    secrets/**',
  '|\n    .env\n    secrets/**',
  '\n    - .env, secrets/**',
  './.env, secrets\\keys\\*',
  '.env, secrets/keys/*.{pem, key}',
  'ROOT/.env, ROOT/secrets',
])('never_touch: %j protects both', async (typed) => {
  const p = folder();
  p.write('.ralph/config.yaml', `boundaries:\n  never_touch: ${typed.replaceAll('ROOT', p.root)}\n`);
  const { neverTouch } = await loadConfig(p.root);
  expect(['.env', 'secrets/keys/a.key', 'src/a.key'].map((file) => matches(file, neverTouch))).toEqual([
    true,
    true,
    false,
  ]);
});

test('a name with a comma or a space stays whole, and the other lists are split too', async () => {
  const text = `boundaries:\n  never_touch: ["a, b/**", My Docs/**, 'app/\\[id\\]']\ncopy: .env, .npmrc\nsandbox:\n  hidden: ~/a, ~/b\n`;
  expect(await loadConfig(folder({ 'a, b/c': '', '.ralph/config.yaml': text }).root)).toMatchObject({
    neverTouch: ['a, b/**', 'My Docs/**', 'app/\\[id\\]'],
    copy: ['.env', '.npmrc'],
    sandbox: { hidden: ['~/a', '~/b'] },
  });
});

test.each(['never_touch: .env', 'commands:\n  never_touch: .env', 'rules:\n  - never_touch: .env'])(
  '%j is refused',
  (text) => expect(loadConfig(folder({ '.ralph/config.yaml': text }).root)).rejects.toThrow('never_touch'),
);
