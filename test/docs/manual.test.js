// The manual has to stay true: its commands parse, its examples run, and its links lead somewhere.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { createProgram } from '../../src/cli/program.ts';
import { parseConfig } from '../../src/config/parse.ts';
import { RALPH } from '../support/basics.js';
import { project } from '../support/project.js';

const root = path.join(import.meta.dirname, '../..');
const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');
const markdownIn = (dir) =>
  fs
    .readdirSync(path.join(root, dir), { recursive: true })
    .flatMap((name) => (name.endsWith('.md') ? [`${dir}/${name}`] : []));
const pages = ['README.md', 'AGENTS.md', ...markdownIn('docs'), ...markdownIn('skills')];

const FENCE = /^ *```(\w*)\n([\s\S]*?)^ *```$/gm;
const blocks = (page, language) =>
  [...read(page).matchAll(FENCE)].filter((match) => match[1] === language).map((match) => match[2]);
const commandsIn = (page) =>
  blocks(page, 'sh').flatMap((block) => block.replaceAll('\\\n', '').match(/^ *ralph .*/gm) ?? []);
const wordsOf = (line) =>
  (line.replace(/ +[#>|&] .*| &$/, '').match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) =>
    word.replace(/^["']|["']$/g, ''),
  );

/** Parses a command line as Ralph would, and does nothing. Returns the complaint, if any. */
function complaintAbout(words) {
  const disarm = (command) => {
    command.configureOutput({ writeOut() {}, writeErr() {} });
    if (command.commands.length === 0) command.action(() => {});
    command.commands.forEach(disarm);
    return command;
  };
  try {
    disarm(createProgram()).parse(words.slice(1), { from: 'user' });
  } catch (error) {
    return error.exitCode === 0 ? undefined : error;
  }
}

const anchorsOf = (page) =>
  [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

describe.each(pages)('%s', (page) => {
  const prose = read(page).replace(FENCE, '');

  test('its commands parse', () => {
    const faults = commandsIn(page).map((line) => [line, complaintAbout(wordsOf(line))?.message]);
    // In running text a command has placeholders, or lacks its arguments.
    const mentions = [...prose.matchAll(/`(ralph [a-z-][^`]*)`/g)].map(([, line]) => [
      line,
      complaintAbout(wordsOf(line.replace(/\[command]|[[\]]/g, ''))),
    ]);
    const unknown = mentions.map(([line, error]) => [line, error?.code.includes('unknown') && error.message]);
    expect([...faults, ...unknown].filter(([, message]) => message)).toEqual([]);
  });

  test('its configs are valid', () => {
    const warnings = blocks(page, 'yaml').flatMap((text) =>
      /^(jobs|steps|- |on:|tasks|stories)/m.test(text) ? [] : parseConfig(Buffer.from(text), { file: page }).warnings,
    );
    expect(warnings).toEqual([]);
  });

  test('its links lead somewhere', () => {
    const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
      const target = file ? path.join(path.dirname(page), file) : page;
      return !fs.existsSync(path.join(root, target)) || (anchor && !anchorsOf(target).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });
});

test('the README lists every guide', () => {
  expect(markdownIn('docs').filter((page) => !read('README.md').includes(`(${page})`))).toEqual([]);
});

test('the commands of docs/running.md work, one after the other', async () => {
  const shop = project({ 'PROMPT.md': 'Improve it.\n', 'package.json': '{ "scripts": { "test": "sh check.sh" } }' });
  shop.script((a) => {
    a.work(`good ${a.n}`);
    if (a.story === 'loop') a.say('<promise>MOVED</promise>');
    else a.claim();
  });
  for (const line of commandsIn('docs/running.md')) await shop.exits(0, ...wordsOf(line).slice(1));
  expect(shop.landed()).toEqual(['S1', 'S2', 'task']);
});

test('the example of docs/library.md works', () => {
  const shop = project();
  shop.write(
    '../example.mjs',
    blocks('docs/library.md', 'js')[0].replace("'ralph'", JSON.stringify(path.join(RALPH, '../index.js'))),
  );
  const output = execFileSync(process.execPath, ['../example.mjs'], {
    cwd: shop.root,
    env: shop.env,
    encoding: 'utf8',
  });
  expect(output).toBe('2 stories\nS1 landed\nS2 landed\n0 Every story is done.\n');
});
