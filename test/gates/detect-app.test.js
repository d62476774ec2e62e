import { expect, test } from 'vitest';
import { detectApp } from '../../src/gates/index.ts';
import { project } from '../support/project.js';

const manifest = (scripts, dependencies) => ({ 'package.json': JSON.stringify({ scripts, dependencies }) });

test.each([
  ['npm run dev -- --port $PORT --strictPort', manifest({ dev: 'vite', start: 'vite preview' })],
  ['pnpm run dev --port $PORT --strictPort', { ...manifest({ dev: 'vite --host' }), 'pnpm-lock.yaml': '' }],
  ['npm run dev -- --port $PORT', manifest({ dev: 'next dev -p 3000' })],
  ['npm run start', manifest({ start: 'node bin/www' }, { express: '5' })],
  ['npm run start', { ...manifest({ start: 'node server.js' }), 'server.js': 'app.listen(process.env.PORT)' }],
  ['python3 manage.py runserver 127.0.0.1:$PORT --noreload', { 'manage.py': 'DJANGO_SETTINGS_MODULE' }],
  ['bin/rails server --binding 127.0.0.1 --port $PORT', { 'bin/rails': '', 'config.ru': '' }],
  [undefined, manifest({ dev: 'vite build --watch' })],
  [undefined, { ...manifest({ start: 'node cli.js' }), 'cli.js': 'console.log(1)' }],
])('the app starts with %s', (command, files) => {
  expect(detectApp(project(files, { git: false }).root)).toBe(command);
});

test('`ralph init` writes it into the config', async () => {
  const p = project({ ...manifest({ dev: 'vite' }), '.ralph/config.yaml': null });
  await p.ralph('init');
  expect(p.read('.ralph/config.yaml')).toContain('app:\n  start: npm run dev -- --port $PORT --strictPort');
});

test.each([
  ['app: { url: "localhost:3000" }', 'has no `start`'],
  ['app: { start: serve, url: "https://shop.example" }', 'is not on this machine'],
])('%s is refused', async (config, said) => {
  expect(await project({ '.ralph/config.yaml': config }).exits(2, 'run', '--dry-run')).toContain(said);
});
