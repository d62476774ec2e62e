import { gzipSync } from 'node:zlib';
import { zipSync } from 'fflate';
import { describe, expect, test } from 'vitest';
import { githubToken, privateKey, random } from '../support/keys.js';
import { CONFIG, plan, project, story } from '../support/project.js';

const [KEY, OTHER, TOKEN] = [random('key'), random('other'), githubToken('run')];
const ORDINARY = 'NODE_ENV=development\nDB_PASSWORD=postgres\nURL=http://localhost:3000\n';
const ONE = { 'prd.json': plan(1), '.gitignore': '.env\n' };
const history = (p) => p.git('log', '-p', '--text', '--branches');
/** Ralph's files that hold `text`. Copies of the user's own files are not among them. */
const written = (p, text) => p.lines(`grep -rlF ${text} .git/ralph/runs --exclude-dir=undone || true`);

describe.each([[[]], [['--worktree']], [['--parallel', '2']]])('run %j', (flags) => {
  test('a secret in the work fails the attempt, and the next one can take it out', async () => {
    const p = project({
      ...ONE,
      '.env': ORDINARY,
      'api/.env': `use nix\n  # Payments\nexport PAY_SECRET="${KEY}" # live\n`,
    });
    p.give({ KEY, OTHER, TOKEN, ORDINARY, pem: privateKey() }).script((a) => {
      if (a.n > 1) a.sh('rm -r leak');
      else {
        a.write('leak/a.js', `// one\nconst key = '${a.data.KEY}';\n`);
        a.write('leak/b.ini', Buffer.from(`\ufeffkey=${a.data.TOKEN}`, 'utf16le'));
        a.write('leak/c.bin', `\0\0name\0${a.data.OTHER}\0`);
        a.write('leak/env.bak', a.data.ORDINARY);
        a.write('leak/id_ed25519', a.data.pem);
      }
      a.finish();
    });
    p.env.MAIL_TOKEN = OTHER;
    const out = await p.exits(0, 'run', ...flags);
    const { prompt } = p.calls()[1];
    expect(prompt).toContain('leak/a.js holds a secret, PAY_SECRET, in line 2');
    expect(prompt).toContain('leak/b.ini holds a secret, github key');
    expect(prompt).toContain('leak/c.bin holds a secret, MAIL_TOKEN');
    expect(prompt).toContain('leak/env.bak is a copy of .env');
    expect(prompt).toContain('leak/id_ed25519 holds a secret, private key');
    for (const secret of [KEY, OTHER, TOKEN]) expect(out + prompt + history(p)).not.toContain(secret);
  });

  test('a secret is found in an archive', async () => {
    const p = project({ ...ONE, '.env': `${ORDINARY.repeat(9)}PAY_SECRET=${KEY}\n` });
    p.give({ zip: Array.from(zipSync({ 'env.gz': gzipSync(p.read('.env')) }, { level: 9 })), env: p.read('.env') });
    p.script((a) => {
      a.write('in/settings', a.data.env);
      a.sh('tar czf backup.tgz in && tar cJf backup.bin in && rm -r in');
      a.write('nested.docx', Buffer.from(a.data.zip));
      a.finish();
    });
    await p.ralph('run', '--max-attempts', '2', ...flags);
    for (const file of ['backup.tgz', 'backup.bin', 'nested.docx'])
      expect(p.calls()[1].prompt).toContain(`${file} is an archive that holds a secret, PAY_SECRET`);
    expect(p.landed('--branches')).toEqual([]);
  });

  test('what agents, gates and hooks say is masked', async () => {
    const config = `${CONFIG}notify:\n  - command: cat >> "$SCRATCH/sent"\nengines:\n  claude:\n    env:\n      MAIL_TOKEN: ${OTHER}\n`;
    const p = project({
      ...ONE,
      '.env': `PAY_SECRET=${KEY}\n`,
      'check.sh':
        'if grep -rs bad src; then head -c 20 "$SCRATCH/line"; echo noise >&2; tail -c +21 "$SCRATCH/line"; exit 1; fi\n',
    });
    p.write('../line', `refused ${KEY}\n`);
    p.write('.ralph/config.yaml', config);
    p.hook('pre-commit', '[ -e "$SCRATCH/once" ] || { touch "$SCRATCH/once"; cat "$SCRATCH/line"; exit 1; }');
    p.give({ all: `${KEY} ${OTHER} ${TOKEN}` }).script((a) => {
      const { all } = a.data;
      if (a.story !== 'S1') return a.say(`<promise>BLOCKED: ${'x '.repeat(240)}${all}</promise>`);
      a.use('Bash', { command: `${'x '.repeat(190)}${all}` });
      a.work(a.n === 1 ? 'bad' : 'good');
      if (a.n === 1) {
        a.write('progress.txt', `## Notes\nUsed ${all}\n`);
        a.editPlan((stories) => {
          stories[0].notes = all;
          stories.push({ id: 'S2', title: `Rotate ${all}`, passes: false });
        });
      }
      a.say(`Tested with ${all}\n<promise>DONE</promise>`);
    });
    const { out } = await p.ralph('run', '--max-iterations', '5', ...flags);
    expect(p.landed('--branches')).toEqual(['S1']);
    expect(history(p)).toContain('Used [secret: PAY_SECRET] [secret: MAIL_TOKEN] [secret: github key]');
    const prompts = p.calls().map(({ prompt }) => prompt);
    expect(prompts.join()).toContain('refused [secret: PAY_SECRET]');
    const everything = [out, history(p), p.read('../sent'), (await p.ralph('pr', '--dry-run')).out, ...prompts].join();
    for (const start of [KEY, OTHER, TOKEN].map((secret) => secret.slice(0, 10))) {
      expect(everything).not.toContain(start);
      expect(written(p, start)).toEqual([]);
    }
  });
});

test('a value counts though the agent moved its file away, and in a name too', async () => {
  const p = project({ ...ONE, '.env': `PAY_SECRET=${KEY}\n` }).give({ KEY });
  p.script((a) => {
    a.sh(`mv .env .env.example; touch ${a.data.KEY}.txt`);
    a.finish();
  });
  const { out } = await p.ralph('run', '--max-attempts', '1');
  expect(out).toContain('.env.example holds a secret, PAY_SECRET');
  expect(out).toContain('has a secret, PAY_SECRET, in its name');
  expect(out).not.toContain(KEY);
  expect(written(p, KEY)).toEqual([]);
});

test("the user's uncommitted secret counts only where it would be committed", async () => {
  const p = project({ 'prd.json': plan(2), 'list.txt': '1\n2\n3\n4\n5\n6\n' });
  p.write('list.txt', `${TOKEN}\n2\n3\n4\n5\n6\n`);
  p.script((a) => {
    a.write(
      'list.txt',
      a.story === 'S1' ? a.read('list.txt').replace('\n6\n', '\nsix\n') : `first ${a.read('list.txt')}`,
    );
    a.finish();
  });
  const { out } = await p.ralph('run', '--max-attempts', '1');
  expect(out).toContain('list.txt holds a secret');
  expect(p.landed()).toEqual(['S1']);
  expect(history(p)).not.toContain(TOKEN);
});

test('an archive lands with no secret, with one that it had, or damaged, but not too large to search', async () => {
  const p = project({ 'prd.json': plan(2), 'old.gz': gzipSync(`${TOKEN}\n`) });
  p.script((a) => {
    if (a.story === 'S2') a.sh('head -c 210000000 /dev/zero | gzip -1 > zeros.gz');
    else {
      a.sh('(gzip -dc old.gz; echo more) | gzip > new && mv new old.gz; tar czf fixture.tgz check.sh');
      a.sh('head -c 30 fixture.tgz > cut.tgz');
      a.write('damaged.zip', 'PK\x03\x04 and no more');
    }
    a.finish();
  });
  const { out } = await p.ralph('run', '--max-attempts', '1');
  expect(p.landed()).toEqual(['S1']);
  expect(out).toContain(
    'zeros.gz unpacks to over 200 MB, too much to search for secrets (to allow that: ralph story retry S2',
  );
});

test('honest work lands', async () => {
  const shared = `JWT_SECRET=${KEY}\n`;
  const files = { '.env': ORDINARY + shared, '.env.example': shared, 'old.txt': `${TOKEN}\n`, 'key.pem': privateKey() };
  const p = project({ ...ONE, ...files }).give({ ORDINARY, OTHER });
  p.script((a) => {
    a.sh('mv old.txt moved.txt; echo more >> moved.txt; sed "s/^/  /" key.pem > key.yaml; cp .env .env.example');
    a.write('compose.yaml', `# Settings\n${a.read('.env')}`);
    a.sh(`mkdir web; echo WEB_SECRET=${a.data.OTHER} | tee web/.env > web/.env.example`);
    a.finish();
  });
  await p.exits(0, 'run', '--max-attempts', '1');
  expect(p.filesOf()).toEqual(expect.arrayContaining(['moved.txt', 'key.yaml', 'compose.yaml', 'web/.env.example']));
});

test('the refusal prints the command that allows the file', async () => {
  const p = project(ONE).give({ pem: privateKey() });
  p.script((a) => {
    a.write('fixture.pem', a.data.pem);
    a.finish();
  });
  expect((await p.ralph('run', '--max-attempts', '1')).out).toContain('ralph story retry S1 --allow fixture.pem');
  await p.exits(0, 'story', 'retry', 'S1', '--allow', 'fixture.pem');
  await p.exits(0, 'run');
  expect(p.filesOf()).toContain('fixture.pem');
  expect((await p.ralph('report')).out).toContain('fixture.pem holds a secret');
});

test('a secret in the plan files is not committed, whoever wrote it', async () => {
  const p = project(ONE, { env: { PAY_SECRET: KEY } });
  p.write('prd.json', plan([story(1, { description: `Pay with ${KEY}` })]));
  expect(await p.exits(2, 'run')).toContain('prd.json holds a secret, PAY_SECRET, in line');
  expect(p.calls()).toEqual([]);

  p.commit({ 'prd.json': plan(1), 'check.sh': '[ ! -e src ] || echo "$PAY_SECRET" >> progress.txt' });
  await p.ralph('run');
  expect(history(p)).not.toContain(KEY);
});

test("a task's secret reaches neither the branch's name nor the commit", async () => {
  const p = project({ 'prd.json': null }, { env: { PAY_SECRET: KEY } });
  await p.exits(0, 'run', `Use ${KEY} to pay`);
  expect((p.git('branch') + history(p)).toLowerCase()).not.toContain(KEY.slice(0, 10).toLowerCase());
  expect(written(p, KEY)).toEqual([]);
});

test('a value is masked where an agent prints it in pieces', async () => {
  const p = project(ONE, { env: { PAY_SECRET: KEY } }).script(async (a) => {
    for (const piece of a.env.PAY_SECRET.match(/.{8}/g)) {
      process.stdout.write(piece);
      await a.sleep(20);
    }
    a.finish();
  });
  await p.exits(0, 'run', '--engine-command', p.engineCommand);
  expect(p.read('progress.txt')).toContain('[secret: PAY_SECRET]');
  expect(written(p, KEY.slice(0, 8))).toEqual([]);
});

test('a secret counts in a .env that git sees, and in the ignored files of other tools', async () => {
  const p = project({ ...ONE, '.gitignore': '*.key\n*.tfvars\n', 'api/.env': 'MAIL_TOKEN=\n' });
  p.writeAll({
    '.env': `PAY_SECRET=${KEY}\n`,
    'api/.env': `MAIL_TOKEN=${OTHER}\n`,
    'master.key': random('master'),
    'prod.tfvars': `db_password = "${random('db')}"\n`,
  });
  p.script((a) => {
    a.sh('echo A=1 | tee -a .env api/.env; cp master.key key.bak; cp prod.tfvars vars.txt');
    a.finish();
  });
  await p.exits(1, 'run', '--max-attempts', '2');
  for (const [file, name] of [
    ['.env', 'PAY_SECRET'],
    ['api/.env', 'MAIL_TOKEN'],
    ['key.bak', 'master.key'],
    ['vars.txt', 'db_password'],
  ])
    expect(p.calls()[1].prompt).toContain(`${file} holds a secret, ${name}`);
});
