// What `--host` carries there and back. The far end is a script that reports what it was given.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { AWKWARD_WORDS } from '../../remote/support.js';
import { PATIENT, RALPH } from '../../support/basics.js';
import { privateTmux, startDesktop } from './support.js';

const ECHO = `printf '%s\\0' "$@" "$(cat)"; echo complaint >&2; exit 42`;

function setDefaultHost({ phone }, host) {
  fs.mkdirSync(`${phone}/.config/ralph`, { recursive: true });
  fs.writeFileSync(`${phone}/.config/ralph/config.yaml`, `host: ${host}\n`);
}

test.each([
  ['bash', '.bash_profile'],
  ['dash', '.profile'],
  ['zsh', '.zprofile'],
  ['zsh', '.zshrc'],
  ['fish', '.config/fish/config.fish'],
])('arguments, input, output and exit code pass exactly, with %s and PATH from %s', async (shell, rc) => {
  const desktop = await startDesktop({ shell });
  desktop.install(rc, ECHO);
  if (shell !== 'fish') fs.appendFileSync(path.join(desktop.home, rc), 'echo Welcome; read -r answer\n');
  const typed = ['--host', 'desktop', '-p', "Al's app", 'say', ...AWKWARD_WORDS];
  const { code, stdout, stderr } = await desktop.ralph(typed, { input: 'piped in' });
  expect(stdout.split('\0')).toEqual(['--host=local', "--project=Al's app", 'say', ...AWKWARD_WORDS, 'piped in', '']);
  expect({ code, stderr }).toEqual({ code: 42, stderr: 'complaint\n' });
});

test('Ralph is found where only an interactive bash has it, as with nvm', async () => {
  const desktop = await startDesktop();
  fs.writeFileSync(`${desktop.home}/.bashrc`, 'case $- in *i*) ;; *) return;; esac\n');
  desktop.install('.bashrc', ECHO);
  expect((await desktop.ralph(['--host', 'desktop', 'status'])).code).toBe(42);
});

test('there is a terminal of the same size exactly when the caller has one and wants no JSON', async () => {
  const desktop = await startDesktop();
  desktop.install('.profile', 'if [ -t 1 ]; then stty size; else echo none; fi');
  expect((await desktop.ralph(['--host', 'desktop', 'watch'])).stdout).toBe('none\n');

  const tmux = privateTmux(desktop.env);
  const watch = `${process.execPath} ${RALPH} --host desktop watch`;
  tmux('new-session', '-d', '-x', '40', '-y', '21', 'sh', '-c', `${watch}; ${watch} --json; echo end; read -r key`);
  await vi.waitFor(() => expect(tmux('capture-pane', '-p')).toContain('end'), PATIENT);
  expect(tmux('capture-pane', '-p')).toMatch(/^21 40\n(Connection .* closed.\n)?none\nend$/);
});

test('a default host takes every command but help, until --host local or its own name says otherwise', async () => {
  const desktop = await startDesktop();
  desktop.install('.profile', ECHO);
  setDefaultHost(desktop, 'desktop');
  expect((await desktop.ralph(['-p', 'app', 'run'])).stdout).toBe('--host=local\0--project=app\0run\0--detach\0\0');
  expect((await desktop.ralph(['--help'])).code).toBe(0);
  expect((await desktop.ralph(['--host', 'local', 'projects'])).stdout).toContain('No project');
  setDefaultHost(desktop, os.hostname());
  expect((await desktop.ralph(['projects'])).stdout).toContain('No project');
  expect(desktop.connections).toHaveLength(1);
});

test('a desktop without Ralph says so', async () => {
  const desktop = await startDesktop();
  const { code, stderr } = await desktop.ralph(['--host', 'desktop', 'status']);
  expect(code).toBe(127);
  expect(stderr).toMatch(/Ralph was not found.*\nInstall it there/);
});

test('a host that reads like an option of ssh, and a phone without ssh, are refused', async () => {
  const desktop = await startDesktop();
  expect((await desktop.ralph(['--host=-V', 'status'])).stderr).toContain('"-V" is not a host');
  desktop.env.PATH = desktop.home;
  const { code, stderr } = await desktop.ralph(['--host', 'desktop', 'status']);
  expect(code).toBe(2);
  expect(stderr).toContain('pkg install openssh');
  expect(desktop.connections).toEqual([]);
});
