import { execFileSync, spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { shellQuote } from '../../../src/core/text.ts';
import { PATIENT, RALPH } from '../../support/basics.js';
import { scratchDir } from '../../sys/support.js';

/** An interactive shell in a tmux server of its own, where `ralph` is the built command. */
export function openTerminal({ root, env }, width, height) {
  const socket = ['-u', '-f', '/dev/null', '-S', path.join(scratchDir(), 'tmux')];
  const tmux = (...args) => execFileSync('tmux', [...socket, ...args], { env, cwd: root, encoding: 'utf8' });
  tmux('new-session', '-d', '-x', `${width}`, '-y', `${height}`, 'env PS1="$ " HISTFILE= bash --norc');
  onTestFinished(() => spawnSync('tmux', [...socket, 'kill-server']));

  const screen = (...flags) => tmux('capture-pane', '-p', ...flags);
  const terminal = {
    screen,
    shows: (pattern) => expect.poll(screen, PATIENT).toMatch(pattern),
    /** Keys by tmux's names for them, such as `C-c`. Anything else is typed. */
    press: (...keys) => tmux('send-keys', ...keys),
    enter: (text) => tmux('send-keys', '-l', `${text}\r`),
    close: () => tmux('kill-window'),
    resize: (columns, rows) => tmux('resize-window', '-x', `${columns}`, '-y', `${rows}`),
    /** Whether the shell has its own screen and its cursor back. */
    isRestored: () => tmux('display', '-p', '#{alternate_on} #{cursor_flag} #{wrap_flag}').trim() === '0 1 1',
    title: () => tmux('display', '-p', '#{pane_title}').trim(),
  };
  terminal.enter(`alias ralph=${shellQuote([process.execPath, RALPH].map(shellQuote).join(' '))}; clear`);
  return terminal;
}
