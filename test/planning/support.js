import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { which } from '../../src/sys/which.ts';
import { GIT_CONFIG, RALPH, tempDir, writeFiles } from '../support/basics.js';

const PLANNER = path.join(import.meta.dirname, 'planner.js');

export const fenced = (value) => `Here it is.\n\n\`\`\`json\n${JSON.stringify(value, null, 2)}\n\`\`\``;

export const story = (id, more = {}) => ({
  id,
  title: `Build ${id}`,
  description: `What ${id} is for.`,
  acceptanceCriteria: [`The file ${id}.txt exists`],
  complexity: 2,
  ...more,
});

export const QUESTIONS = fenced({
  questions: [
    { question: 'Who can register?', options: ['Anyone', 'Invited people'], suggested: 'A' },
    { question: 'Where is the session?', options: ['In a cookie', 'In a header', 'In Redis'], suggested: 'A' },
    { question: 'Is there a reset?', options: ['Yes', 'Not yet'], suggested: 'B' },
  ],
});

export const PRD = `# PRD: Login

People cannot sign in.

## Goals

- A user can sign in

## User Stories

### US-001: Store a hash

**Description:** Add the column.

**Acceptance Criteria:**

- [ ] The file US-001.txt exists

### US-002: Add the route

**Depends on:** US-001

**Acceptance Criteria:**

- [ ] The file US-002.txt exists

## Non-Goals

- Password reset
`;

/** A repository with `files` committed, a home of its own, and a PATH on which no agent CLI is. */
export function workshop(files = { 'README.md': 'A shop.\n' }, { git: withGit = true } = {}) {
  const base = tempDir();
  onTestFinished(() => fs.rmSync(base, { recursive: true, force: true, maxRetries: 3 }));
  const [dir, home, bin] = ['shop', 'home', 'bin'].map((name) => path.join(base, name));
  for (const folder of [dir, home, bin]) fs.mkdirSync(folder);
  const link = (program) => fs.symlinkSync(which(program), path.join(bin, program));
  for (const program of ['git', 'sh', 'sleep', 'rm']) link(program);
  fs.symlinkSync(process.execPath, path.join(bin, 'node'));
  fs.symlinkSync(RALPH, path.join(bin, 'ralph'));
  fs.writeFileSync(path.join(home, '.gitconfig'), GIT_CONFIG);
  const env = { HOME: home, PATH: bin, GIT_CONFIG_NOSYSTEM: '1' };

  const at = (file) => path.resolve(dir, file);
  const write = (entries) => writeFiles(dir, entries);
  const git = (...args) => execFileSync('git', args, { cwd: dir, env, encoding: 'utf8' }).trimEnd();
  write(files);
  if (withGit)
    for (const args of ['init -qb main', 'add -A', 'commit -qm start --allow-empty']) git(...args.split(' '));

  /** Resolves when the command ends. `.child` is its process. */
  function ralph(args, { input = '', cwd = '.' } = {}) {
    const child = spawn(process.execPath, [RALPH, ...args], { cwd: at(cwd), env });
    onTestFinished(() => child.kill());
    const result = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (result[name] += chunk));
    child.stdin.on('error', () => {}).end(input);
    const ended = new Promise((resolve) => child.on('close', (code) => resolve({ ...result, code })));
    return Object.assign(ended, { child });
  }

  const read = (file) => fs.readFileSync(at(file), 'utf8');
  const exists = (file) => fs.existsSync(at(file));
  return {
    dir,
    env,
    git,
    link,
    write,
    read,
    exists,
    ralph,
    json: async (...args) => JSON.parse((await ralph([...args, '--json'])).stdout),
    plan: (file = 'prd.json') => JSON.parse(read(file)),
    /** Makes the scripted planner the user's engine. Each call takes the next step: a message, or `{ sh, say }`. */
    script(...steps) {
      write({
        '../steps.json': steps,
        '../prompts.json': [],
        '../home/.config/ralph/config.yaml': { engine_command: `node '${PLANNER}' '${base}'` },
      });
    },
    prompts: () => JSON.parse(read('../prompts.json')),
  };
}
