import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { addRule } from '../../src/config/add-rule.ts';
import { loadConfig } from '../../src/config/index.ts';
import { parseConfig } from '../../src/config/parse.ts';
import { RalphError } from '../../src/core/errors.ts';
import { oneLine } from '../../src/core/text.ts';

const FILE = '.ralph/config.yaml';
const USER = 'xdg/ralph/config.yaml';
let root;

beforeEach(() => {
  root = fs.mkdtempSync(path.join(os.tmpdir(), 'ralph-config-'));
  vi.stubEnv('XDG_CONFIG_HOME', path.join(root, 'xdg'));
});
afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(root, { recursive: true });
});

function load(files) {
  for (const [file, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true });
    fs.writeFileSync(path.join(root, file), content);
  }
  return loadConfig(root);
}

describe('reading', () => {
  test('no config is needed, and an empty one leaves the gates to detection', async () => {
    expect(await load({})).toMatchObject({ defaults: {}, rules: [], warnings: [] });
    const config = await load({ [FILE]: '# nothing yet\ncommands:\n  test:\n' });
    expect(config.file).toBe(FILE);
    expect(config.gates).toBeUndefined();
  });

  test('gates run in their order, and values stay as they were typed', async () => {
    const config = await load({
      [FILE]: `commands: { e2e: ./e2e, Build: make, test: true, lint: { run: ruff ., junit: out.xml } }
model: 4.10
maxRetries: "5"
idle-timeout: 1h30m
reserve: 30%
max_cost: $12.5
worktree: Yes
rules:
  - Style: use tabs
`,
    });
    expect(config.gates).toEqual([
      { name: 'lint', command: 'ruff .', junit: 'out.xml' },
      { name: 'test', command: 'true' },
      { name: 'build', command: 'make' },
      { name: 'e2e', command: './e2e' },
    ]);
    expect(config.defaults).toEqual({
      model: '4.10',
      maxAttempts: 5,
      idleTimeout: 5_400_000,
      reserve: 0.3,
      maxCost: 12.5,
      worktree: true,
    });
    expect(config.rules).toEqual(['Style: use tabs']);
  });

  const text = 'project: café\nrules:\n  - one\n';
  test.each([
    ['a BOM and CRLF', `\ufeff${text.replaceAll('\n', '\r\n')}`],
    ['UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le')],
    ['Windows-1252', Buffer.from(text, 'latin1')],
  ])('%s reads the same, and survives a new rule', async (_, bytes) => {
    expect(await load({ [FILE]: bytes })).toMatchObject({ name: 'café', rules: ['one'] });
    addRule(root, { file: FILE, text: 'two' });
    expect(await load({})).toMatchObject({ name: 'café', rules: ['one', 'two'] });
    const before = Buffer.from(bytes);
    expect(fs.readFileSync(path.join(root, FILE)).subarray(0, before.length)).toEqual(before);
  });

  test.each([
    ['engine: claude\ncomands: {}', ':2: unknown key `comands`', 'Did you mean `commands`?'],
    ['test: npm test', ':1: unknown key `test`', '`commands.test`'],
    ['timeout: 30', ':1: timeout is "30"', 'with its unit'],
    ['max_retries: 0', ':1: max_retries is "0"', '1 or more'],
    ['commands:\n  lint: ! grep TODO', ':2: this is not valid YAML', 'quotes'],
    ['boundaries:\n  never_touch: [*.pem]', ':2: this is not valid YAML', 'quotes'],
    ['commands:\n\ttest: x', ':2: this is not valid YAML', 'spaces'],
    ['```yaml\nengine: amp\n```', ':1: this line has a Markdown fence', 'Remove'],
    ['commands:\n  test:\u00a0make', ':2: this line has a no-break space', 'plain space'],
    ['boundaries:\n  never_touch: [“.env”]', ':2: this line has curly quotes', 'straight'],
    ['notify: { ntfy: a, command: b }', ':1: notify is a mapping', 'exactly one'],
  ])('%j is refused with its line and a remedy', async (config, message, next) => {
    const error = await load({ [FILE]: config }).catch((caught) => caught);
    expect(error.exitCode).toBe(2);
    expect(error.message).toContain(FILE + message);
    expect(error.next).toContain(next);
  });

  test('a .vaibhav config may have unknown keys, and its lock files are advice', async () => {
    const config = await load({ '.vaibhav/config.yaml': 'colour: red\nboundaries: { never_touch: ["*.lock", .env] }' });
    expect(config.neverTouch).toEqual(['.env']);
    expect(config.rules[0]).toContain('lock files');
    expect(config.warnings).toEqual([expect.stringContaining('`colour` is ignored')]);
  });

  test("the project's config wins over the user's, joins its lists, and cannot name a host", async () => {
    const config = await load({
      [USER]: 'engine: claude\nmodel: opus\ntimeout: 1h\nrules: [mine]\nhost: box',
      [FILE]: 'engine: codex\nrules: [ours]\nhost: elsewhere',
    });
    expect(config.defaults).toEqual({ engine: 'codex', timeout: 3_600_000 });
    expect(config).toMatchObject({
      rules: ['mine', 'ours'],
      host: 'box',
      warnings: [expect.stringContaining('`host`')],
    });
  });

  test('any input gives a config or a message', () => {
    const pieces = [
      'commands',
      'rules',
      'notify',
      'review',
      '__proto__',
      ':',
      ' ',
      '\n',
      '  ',
      '- ',
      ...'[]{},*&!?|"#1',
      '<<',
    ];
    const source = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((each) => each.join(''));
    const outcome = (yaml) => {
      try {
        return typeof parseConfig(Buffer.from(yaml), { file: FILE }).values === 'object';
      } catch (error) {
        return error instanceof RalphError;
      }
    };
    fc.assert(fc.property(source, outcome), { seed: 1, numRuns: 1000 });
  });
});

describe('adding a rule', () => {
  const layouts = [
    ['', 'rules:\n  - new\n'],
    ['# top\nengine: amp # why', '# top\nengine: amp # why\nrules:\n  - new\n'],
    ['rules: [] # none\nengine: amp\n', 'rules: # none\n  - new\nengine: amp\n'],
    ['rules:\n# - example\n', 'rules:\n  - new\n# - example\n'],
    ['rules:\n- old # kept\n\n# next\nengine: amp\n', 'rules:\n- old # kept\n- new\n\n# next\nengine: amp\n'],
    ['rules: [old]\n', 'rules: [old, "new"]\n'],
    ['rules: old\n', 'rules: ["old","new"]\n'],
    ['{ engine: amp }\n', '{ rules: ["new"], engine: amp }\n'],
  ];
  const add = (before, text) => {
    fs.writeFileSync(path.join(root, 'config.yaml'), before);
    return { ...addRule(root, { file: 'config.yaml', text }), after: fs.readFileSync(path.join(root, 'config.yaml')) };
  };

  test.each(layouts)('keeps the comments and the layout of %j', (before, after) => {
    expect(String(add(before, 'new').after)).toBe(after);
  });

  test('a rule is not added twice, and an empty one is refused', () => {
    expect(add('rules: [old]', 'old').added).toBe(false);
    expect(() => add('', ' \n')).toThrow('empty');
  });

  test('any text reads back as it was given', () => {
    const text = fc.string({ unit: fc.constantFrom(...'a1 :#-[]{}"\'*&!|>%@\\é\n~“”'), minLength: 1 }).filter(oneLine);
    const roundTrip = ([before], rule) => {
      expect(parseConfig(add(before, rule).after, { file: FILE }).values.rules.at(-1)).toBe(oneLine(rule));
    };
    fc.assert(fc.property(fc.constantFrom(...layouts), text, roundTrip), { seed: 1, numRuns: 150 });
  });
});
