import { test } from 'vitest';
import { workshop } from '../../planning/support.js';
import { openTerminal } from './terminal.js';

const SHELLS = {
  bash: [['bash', '--norc'], 'eval "$(ralph completion bash)"'],
  zsh: [['zsh', '-f'], 'autoload compinit; compinit -uD; eval "$(ralph completion zsh)"'],
  fish: [['fish', '--no-config'], 'set fish_autosuggestion_enabled 0; ralph completion fish | source'],
};

const COMPLETIONS = [
  ['ralph doc', 'tor'],
  ['ralph -p prd prd con', 'vert'],
  ['ralph story sp', 'lit'],
  ['ralph prd convert --no-a', 'gent'],
  ['ralph init --engine open', 'code'],
  ['ralph init --engine=gem', 'ini'],
  ['ralph prd convert no', 'tes.md'],
  ['ralph prd lint --prd no', 'tes.md'],
  ['ralph completion z', 'sh'],
];

test.each(Object.keys(SHELLS))('%s completes commands, flags, their values and files', async (name) => {
  const [shell, setup] = SHELLS[name];
  const terminal = await openTerminal(workshop({ 'notes.md': '' }), { shell, columns: 120 });
  terminal.enter(`${setup}; echo re''ady`);
  await terminal.see(/^ready\n./m);
  for (const [typed, rest] of COMPLETIONS) {
    terminal.type(typed);
    terminal.press('Tab');
    await terminal.see(new RegExp(`${typed}${rest}$`));
    terminal.press('C-u');
  }
});
