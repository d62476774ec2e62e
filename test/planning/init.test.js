import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { fenced, workshop } from './support.js';

const CONFIG = '.ralph/config.yaml';
const SKILL = '.claude/skills/ralph-prd/SKILL.md';

/** A Node project, and an `npm` that does what `body` says. */
function nodeProject(body = 'exit 0', scripts = { lint: 'eslint .', test: 'vitest run' }) {
  const shop = workshop({ 'package.json': { name: 'shop: "two"', scripts, dependencies: { react: '19' } } });
  shop.write({ '../bin/npm': `#!/bin/sh\necho "$*" >> ../calls\n${body}\n` });
  return shop;
}

describe('init', () => {
  test('writes the config, AGENTS.md and the skills, and commits only those', async () => {
    const shop = nodeProject(
      'case "$*" in *junit*) echo "<testsuite><testcase name=\\"a\\"/></testsuite>" > .ralph/reports/test.xml; esac',
    );
    shop.write({ 'staged.txt': 'mine' });
    shop.git('add', 'staged.txt');
    const result = await shop.json('init', '--yes');

    expect(parse(shop.read(CONFIG))).toMatchObject({
      project: { name: 'shop: "two"', framework: 'React' },
      commands: {
        lint: 'npm run lint',
        test: { run: expect.stringContaining('junit'), junit: '.ralph/reports/test.xml' },
      },
    });
    expect(shop.read('AGENTS.md')).toContain('- test: `npm test`\n');
    expect(result.written).toHaveLength(10);
    expect(shop.git('show', '--name-only', '--format=', result.commit).split('\n')).toEqual(result.written.toSorted());
    expect(shop.git('status', '--porcelain')).toBe('A  staged.txt');
    expect((await shop.ralph(['-p', result.name, 'config'], { cwd: '..' })).stdout).toContain('npm run lint');
  });

  test("run again, it keeps the user's edits", async () => {
    const shop = nodeProject();
    await shop.ralph(['init']);
    const edits = { [CONFIG]: 'commands:\n  test: "true" # mine\n', 'AGENTS.md': 'Mine.', [SKILL]: 'My skill.' };
    shop.write(edits);
    const { stdout, code } = await shop.ralph(['init', '--yes']);
    expect(code).toBe(0);
    for (const [file, text] of Object.entries(edits)) expect(shop.read(file)).toBe(text);
    expect(stdout).toContain(`Kept your edit of ${SKILL}`);
    expect(stdout).toContain('It has no lint gate');
  });

  test('with no terminal and no --yes, it runs nothing and commits nothing', async () => {
    const shop = nodeProject();
    expect((await shop.ralph(['init'])).code).toBe(0);
    expect([shop.exists(CONFIG), shop.exists('../calls')]).toEqual([true, false]);
    expect(shop.git('log', '--format=%s')).toBe('start');
  });

  test('reports a red gate, a flaky one and litter, and drops report flags that the runner refuses', async () => {
    const body = `case "$*" in *junit*) exit 9 ;; *lint) echo 'bad.js:1 unused'; exit 1 ;; esac
test -f coverage.xml || { : > coverage.xml; exit 1; }`;
    const shop = nodeProject(body);
    const { stdout } = await shop.ralph(['init', '--yes']);
    expect(stdout).toMatch(/lint failed \(exit 1\)\n +bad.js:1 unused/);
    expect(stdout).toContain('test is flaky');
    expect(stdout).toContain('The gates wrote coverage.xml');
    expect(parse(shop.read(CONFIG)).commands).toEqual({ lint: 'npm run lint', test: 'npm test' });
  });

  test('leaves out a tool that is not installed, where the tests run', async () => {
    const shop = nodeProject('case "$*" in *lint) exit 127 ;; esac');
    expect((await shop.ralph(['init', '--yes'])).stdout).toContain('Leaving lint out, as its program is not installed');
    expect(parse(shop.read(CONFIG)).commands).toEqual({ test: 'npm test' });
  });

  test('finds a subject that the hook accepts', async () => {
    const shop = nodeProject();
    shop.write({ '.git/hooks/commit-msg': '#!/bin/sh\nread -r first rest < "$1"; [ "$first" = Set ]\n' });
    await shop.ralph(['init', '--yes']);
    expect(shop.git('log', '-1', '--format=%s')).toContain('Set up Ralph');
  });

  test('says so where the files that it wrote turn the linter red', async () => {
    const shop = nodeProject('case "$*" in *lint) test ! -e .claude ;; esac');
    const { stdout } = await shop.ralph(['init', '--yes']);
    expect(stdout).toMatch(/lint passed[\s\S]*lint fails on the new files.* \.agents\/, \.claude\//);
  });

  test("asks the agent for what it cannot detect, and keeps only the agent's commands that work", async () => {
    const shop = workshop({ 'mix.exs': '', 'check.sh': 'exit 0' });
    shop.script({
      sh: 'echo x > stray',
      say: fenced({ language: 'Elixir', commands: { test: 'sh check.sh', lint: 'false', build: null } }),
    });
    await shop.ralph(['init', '--yes']);
    expect(parse(shop.read(CONFIG))).toMatchObject({ project: { language: 'Elixir' } });
    expect(parse(shop.read(CONFIG)).commands).toEqual({ test: 'sh check.sh' });
    expect(shop.exists('stray')).toBe(false);
  });

  test.each([
    [['--no-agent'], 0],
    [[], 1],
  ])('with %j and an agent that refuses, the gates are left to detection', async (flags, calls) => {
    const shop = workshop();
    shop.script('<promise>BLOCKED: no idea</promise>');
    const { code, stdout } = await shop.ralph(['init', '--yes', ...flags]);
    expect([code, shop.prompts().length]).toEqual([0, calls]);
    expect(stdout).toContain('There is no test gate');
    expect(parse(shop.read(CONFIG)).commands).toBeUndefined();
  });

  test('sets up a subfolder, with linked skills and an ignored AGENTS.md', async () => {
    const shop = workshop({ '.gitignore': 'AGENTS.md', 'api [v2]/.claude/keep': '' });
    fs.symlinkSync('.claude', `${shop.dir}/api [v2]/.agents`);
    await shop.ralph(['init', 'api [v2]', '--yes']);
    expect(shop.git('show', '--name-only', '--format=').split('\n')).toEqual([
      ...Array(4).fill(expect.stringMatching(/^api \[v2\]\/.claude\/skills/)),
      `api [v2]/${CONFIG}`,
    ]);
    expect((await shop.ralph(['init', 'nowhere'])).code).toBe(2);
  });

  test("a hook's refusal leaves the files written and unstaged", async () => {
    const shop = workshop();
    shop.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho not today; exit 1' });
    expect((await shop.ralph(['init', '--yes'])).stdout).toContain('not today');
    expect(shop.git('status', '--porcelain')).toBe('?? .agents/\n?? .claude/\n?? .ralph/\n?? AGENTS.md');
  });

  test('works outside git, and points to the guide that was there', async () => {
    const shop = workshop({ 'CLAUDE.md': 'Ours.' }, { git: false });
    expect(await shop.ralph(['init', '--yes'])).toMatchObject({ code: 0, stdout: expect.stringContaining('git init') });
    expect(shop.exists(CONFIG)).toBe(true);
    expect(shop.read('AGENTS.md')).toContain('Read CLAUDE.md too.');
  });
});

describe('skills', () => {
  test('each is in the Agent Skills format', async () => {
    const shop = workshop();
    const { files } = await shop.json('update-skills', '--global');
    expect(files).toHaveLength(8);
    for (const { file } of files) {
      const { name, description } = parse(shop.read(`../home/${file}`).split('---\n')[1]);
      expect(name).toBe(file.split('/')[2]);
      expect(description).toMatch(/^.{50,1024}$/);
    }
    expect(shop.git('status', '--porcelain')).toBe('');
  });

  test('an older version is updated, and an edit is replaced only with --force and a copy', async () => {
    const shop = workshop();
    const older = SKILL.replace('.claude', '.agents');
    await shop.ralph(['update-skills']);
    const [latest, edited] = [shop.read(SKILL), `${shop.read(SKILL)}Mine.\n`];
    // The stamp is the start of the SHA-256 of "old".
    shop.write({
      [SKILL]: edited,
      [older]: latest.replace(/^[\s\S]*\n(?=\n<!--)/, 'old\n').replace(/\(\w{12}\)/, '(cba06b5736fa)'),
    });
    await shop.ralph(['update-skills']);
    expect([shop.read(older), shop.read(SKILL)]).toEqual([latest, edited]);
    await shop.ralph(['update-skills', '--force']);
    expect([shop.read(SKILL), shop.read(`${SKILL}.bak`)]).toEqual([latest, edited]);
  });
});
