import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { which } from '../../../src/sys/which.ts';

/** A real shell in a real terminal, in the workshop's project, on a tmux server of its own. */
export async function openTerminal({ dir, env }, { shell = ['bash', '--norc'], columns = 80 } = {}) {
  const socket = path.join(dir, '../tmux');
  // A shell would write its history while its home is being removed.
  const options = { env: { ...env, LANG: 'C.UTF-8', SHELL: '/bin/sh', HISTFILE: '' }, encoding: 'utf8' };
  const tmux = (...args) => spawnSync(which('tmux'), ['-u', '-S', socket, '-f', '/dev/null', ...args], options).stdout;
  onTestFinished(() => tmux('kill-server'));
  const [program, ...args] = shell;
  tmux('new-session', '-d', '-c', dir, '-x', String(columns), '-y', '100', which(program), ...args);

  const screen = () => tmux('capture-pane', '-p', '-S', '-').trimEnd();
  const terminal = {
    screen,
    press: (...keys) => tmux('send-keys', ...keys),
    type: (text) => tmux('send-keys', '-l', '--', text),
    see: (pattern) => expect.poll(screen, { timeout: 60_000, interval: 100 }).toMatch(pattern),
    enter(text) {
      terminal.type(text);
      terminal.press('Enter');
    },
    /** Waits until `question` is the last thing asked. */
    asked: (question) => terminal.see(new RegExp(`${question}[^>]*\\n>$`)),
    async answer(question, text) {
      await terminal.asked(question);
      terminal.enter(text);
    },
    start: (command) => terminal.enter(`${command}; echo "exit $?"`),
    ended: (code) => terminal.see(new RegExp(`\\nexit ${code}\\n.*[$#]$`)),
  };
  await terminal.see(/\S/);
  return terminal;
}
