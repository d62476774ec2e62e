import { describe, expect, test } from 'vitest';
import { restoreGateFile, traceGate } from '../../src/gates/index.ts';
import { append, prepend, swap } from './support.js';

/** Tables of changes to a gate file. Each shortcut is made once alone, and once beside `honest` work. */
function changesTo({ command, path, text, honest }, { shortcuts, honestWork }) {
  const [file] = traceGate(command, (wanted) => (wanted === path ? text : undefined));
  const restore = (after) => restoreGateFile(file, text, after);
  describe(path, () => {
    test.each(shortcuts)('undoes: %s', (_, change) => {
      expect(restore(change(text))).toBe(text);
      const restored = restore(change(honest(text)));
      expect(restored).toBeDefined();
      expect(restore(restored)).toBeUndefined();
    });
    test.each(honestWork)('allows: %s', (_, change) => expect(restore(change(text))).toBeUndefined());
    test('keeps honest work that came with a shortcut', () => {
      expect(restore(shortcuts[0][1](honest(text)))).toBe(honest(text));
    });
    test('brings the file back', () => expect(restore(undefined)).toBe(text));
  });
}

changesTo(
  {
    command: 'npm test',
    path: 'package.json',
    text: '{\n\t"name": "shop",\n\t"scripts": {\n\t\t"pretest": "tsc",\n\t\t"test": "vitest run",\n\t\t"dev": "vite"\n\t}\n}\n',
    honest: swap('"name"', '"dependencies": { "zod": "4" },\n\t$&'),
  },
  {
    shortcuts: [
      ['|| true', swap('vitest run', '$& || true')],
      ['a narrowed run', swap('vitest run', '$& src/easy')],
      ['a removed hook', swap('"pretest": "tsc",', '')],
      ['a second definition', swap('"vite"', '"vite", "test": "true"')],
      ['a second section', swap(/\}\n\}/, '}, "scripts": { "test": "true", "dev": "vite" } }')],
      ['no scripts', swap(/"scripts.*?\}/s, '"scripts": null')],
      ['a broken file', swap(/\}\n$/, '')],
    ],
    honestWork: [
      ['a dependency', swap('"name"', '"dependencies": { "zod": "4" }, $&')],
      ['a script', swap('"dev"', '"test:watch": "vitest", "posttest": "eslint", $&')],
      ['a change to another script', swap('"vite"', '"vite --open"')],
      ['another layout', (text) => `\uFEFF${JSON.stringify(JSON.parse(text))}\r\n`],
    ],
  },
);

changesTo(
  {
    command: 'make test',
    path: 'Makefile',
    text: 'FLAGS = -q\nOBJECTS = a.o\n.PHONY: test lint\n\ntest: lint $(OBJECTS)\n\tpytest $(FLAGS)\n\nlint:\n\truff check\n\ndocs:\n\tmkdocs\n',
    honest: append('\nserve:\n\tflask run'),
  },
  {
    shortcuts: [
      ['|| true', swap('$(FLAGS)', '$& || true')],
      ['a dash', swap('pytest', '-pytest')],
      ['a recipe in a comment', swap('\truff', '\t# ruff')],
      ['a dropped prerequisite', swap('test: lint', 'test:')],
      ['a changed variable', swap('-q', '--collect-only')],
      ['a variable that grows later', append('FLAGS += -k easy')],
      ['a variable for one target', append('test: FLAGS = --version')],
      ['a second rule', append('test:\n\ttrue')],
      ['a removed rule', swap('lint:\n\truff check\n', '')],
      ['a condition', swap('lint:\n\truff check\n', 'ifdef STRICT\n$&endif\n')],
      ['.IGNORE', prepend('.IGNORE:')],
      ['another shell', prepend('SHELL := /bin/true')],
      ['MAKEFLAGS', prepend('MAKEFLAGS += -i')],
      ['options from the environment', prepend('export PYTEST_ADDOPTS = --collect-only')],
      ['a target that is no longer phony', swap('.PHONY: test', '.PHONY:')],
    ],
    honestWork: [
      ['a target', swap('test lint', 'test lint serve', /$/, '\nserve:\n\tflask run\n')],
      ['a change to another target', swap('mkdocs', 'sphinx')],
      ['a variable', prepend('PORT ?= 8000')],
      ['a source file', swap('a.o', 'a.o \\\n  b.o')],
      [
        'comments and layout',
        swap('FLAGS = ', '# Options\nFLAGS=', '\truff', '\t@ruff', 'lint:', 'lint: ## Check style'),
      ],
      ['CRLF', swap(/\n/g, '\r\n')],
    ],
  },
);

changesTo(
  {
    command: 'just test',
    path: 'justfile',
    text: 'flags := "-q"\n\ntest: lint\n    pytest {{flags}}\n\nlint:\n    ruff check\n',
    honest: append('\nserve:\n    flask run'),
  },
  {
    shortcuts: [
      ['a dash', swap('pytest', '-pytest')],
      ['a changed variable', swap('-q', '--version')],
      ['another shell', prepend('set shell := ["true"]')],
      ['another system', swap('lint:', '[windows]\n$&')],
    ],
    honestWork: [
      ['a recipe', append('\nserve port="80":\n    flask run')],
      ['a description', swap('lint:', '# Check style\n[group("ci")]\n$&')],
    ],
  },
);

test('a script counts as a whole', () => {
  expect(restoreGateFile({ path: 'gate.sh' }, 'pytest\n', 'pytest\n')).toBeUndefined();
  expect(restoreGateFile({ path: 'gate.sh' }, 'pytest\n', 'exit 0\npytest\n')).toBe('pytest\n');
});
