import fs from 'node:fs';
import vm from 'node:vm';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { breaksOf } from '../../src/checks/proof/breaks.ts';
import { parseFile, readChanges } from '../../src/checks/proof/changes.ts';
import { probeAt } from '../../src/checks/proof/probes.ts';
import { pytestOptions } from '../../src/checks/proof/python.ts';
import { statementsIn } from '../../src/checks/proof/statements.ts';
import { Edits } from '../../src/checks/proof/trials.ts';
import { tempDir, writeFiles } from '../support/basics.js';

const changesOf = (file, before, after) => readChanges({ read: () => before }, { read: () => after }, [file], []);

/** The first break of each changed statement. */
async function firstBreaks(file, before, after) {
  const { sources } = await changesOf(file, before, after);
  const statements = sources.flatMap((source) => source.statements);
  return statements.flatMap((one) => breaksOf(one)[0]?.change.replace('no test fails ', '') ?? []);
}

const js = (body) => `function f(a, b) {\n${body}\n}\n`;
const go = (body) => `package p\nfunc f(s string) error {\n${body}\n}\n`;

test.each([
  [
    'an edited literal is put back',
    'p.go',
    go('n, _ := parse(s, 10)'),
    go('n, _ := parse(s, 0)'),
    ['with `10` again for `0`'],
  ],
  ['an edited pattern is put back', 'a.js', 'const R = /a/;', 'const R = /a+/;', ['with `/a/` again for `/a+/`']],
  ['an edited constant is put back', 'a.rs', 'const N: u8 = 1;', 'const N: u8 = 2;', ['with `1` again for `2`']],
  ['an edited default is put back', 'a.py', 'def f(n=1): pass', 'def f(n=2): pass', ['with `1` again for `2`']],
  ['an edited operator is put back', 'a.py', 'x = a > b\n', 'x = a >= b\n', ['with `>` again for `>=`']],
  ['an added operand is taken out', 'a.js', js('if (a) {}'), js('if (b && a) {}'), ['with `a` again for `b && a`']],
  ['an added member is taken out', 'a.py', 'f(s in (1, 2))', 'f(s in (1, 2, 3))', ['without `3`']],
  ['an added filter is taken out', 'a.py', 'f([a for a in b])', 'f([a for a in b if a])', ['without `if a`']],
  ['an added key is taken out', 'a.js', 'f({ a });', 'f({ b: 1, a });', ['without `b: 1`']],
  ['an added time limit stays', 'a.py', 'f(a)', 'f(a, timeout=1)', ['without this statement']],
  [
    'an added case is taken out',
    'p.go',
    go('switch s {\ncase "a":\n}'),
    go('switch s {\ncase "a", "b":\n}'),
    ['without `"b"`'],
  ],
  [
    'an added pattern is taken out',
    'a.rs',
    'fn f() { match a { 1 => b } }',
    'fn f() { match a { 1 | 2 => b } }',
    ['with `1` again for `1 | 2`'],
  ],
  ['an added call is taken out', 'a.js', 'f(a.b());', 'f(a.trim().b());', ['with `a` again for `a.trim()`']],
  [
    'an added label is taken out',
    'a.js',
    js('switch (a) { case 1: return; }'),
    js('switch (a) { case 1: case 2: return; }'),
    ['with `1` again for `2`', 'without this statement'],
  ],
  ['an added default is taken out', 'a.js', 'f(a);', 'f(a ?? b);', ['with `a` again for `a ?? b`']],
  ['an added cast stays', 'a.py', 'f(a)', 'f(cast(T, a))', ['without this statement']],
  ['a new condition loses its last operand', 'a.js', js(''), js('if (a || b) {}'), ['without `|| b`']],
  [
    'a comparator is reversed',
    'a.js',
    js(''),
    js('a.sort((x, y) => x - y);'),
    ['without this statement', 'with this order reversed'],
  ],
  ['a first value that is assigned over is left', 'a.js', js('c = g();'), js('let c = false;\nc = g();'), []],
  ['a reworded error is left', 'p.go', go('return errors.New("No")'), go('return errors.New("no")'), []],
  ['logging is left', 'a.js', js(''), js('if (a > 1) console.log(a + b);'), []],
  ['a forwarded error is left', 'p.go', go(''), go('if err != nil {\nreturn err\n}'), []],
  [
    'an error in place of another is broken',
    'p.go',
    go(''),
    go('if err != nil {\nreturn ErrBad\n}'),
    ['when `ErrBad` gives another value'],
  ],
  ['a guard after `&&` stays', 'a.js', js(''), js("if (a && b !== '') {}"), ["with `a && b !== ''` negated"]],
  [
    'a guard that gives up is only negated',
    'a.py',
    '',
    'def f(a):\n    if a is None:\n        return\n',
    ['with `a is None` negated'],
  ],
  [
    'a guard that gives an answer is behaviour',
    'a.js',
    js(''),
    js('if (a === null) return 0;'),
    ['with `a === null` negated', 'when `0` gives another value'],
  ],
  [
    'a branch that coverage leaves out is left',
    'a.py',
    '',
    'try:\n    pass\nexcept E:  # pragma: no cover\n    go()\n',
    [],
  ],
  ['a type variable is left', 'a.py', '', 'T = TypeVar("T")\n', []],
  [
    'a check that no case is missing is left',
    'a.ts',
    '',
    js('switch (a) { default: throw new Error(a satisfies never); }'),
    [],
  ],
  [
    'a test of the version is not negated',
    'a.py',
    '',
    'if sys.version_info[:2] < (3, 9):\n    go()\n',
    ['without this statement'],
  ],
  [
    'a test of more than the system is broken',
    'a.py',
    '',
    'if sys.platform in wanted:\n    pass\n',
    ['with `sys.platform in wanted` negated'],
  ],
  ['a script entry is left', 'a.py', '', 'if __name__ == "__main__":\n    main()\n', []],
  [
    'a line that coverage leaves out is left',
    'a.py',
    '',
    'if old:  # pragma: no cover\n    go()\nstop()  # pragma: no cover\n',
    [],
  ],
  ['a constant function is left', 'a.rs', '', 'pub(crate) const fn f() -> u8 { 1 }\n', []],
])('%s', async (_, file, before, after, expected) => {
  expect(await firstBreaks(file, before, after)).toEqual(expected);
});

test.each([
  ['a new version', 'a.py', '__version__ = "1.0"\n', '__version__ = "1.1"\n'],
  ['a lint setting', 'a.rs', 'fn f() {}', '#![warn(unused)]\n#[inline]\nfn f() {}'],
  ['another order of imports', 'a.rs', 'use a::A;\nuse b::B;', 'use b::B;\nuse a::A;'],
  ['an import of a type', 'a.ts', 'f();', "import type { A } from 'a';\nf();"],
  ['a test of types', 'types/a.tst.ts', '', 'f();'],
  ['types and comments', 'a.ts', 'let a = f(1)', '// why\nlet a: number = f(\n  1,\n);'],
])('%s changes no behaviour', async (_, file, before, after) => {
  expect((await changesOf(file, before, after)).sources).toEqual([]);
});

test('a line that only gains a sign to lead on is unchanged', async () => {
  const linesOf = async (before, after) => [...(await changesOf('a.js', before, after)).sources[0].lines];
  expect(await linesOf('f(\na\n)', 'f(\na ||\nb\n)')).toEqual([3]);
  expect(await linesOf('f(\na &&\nb\n)', 'f(\na ||\nb\n)')).toEqual([2]);
});

test.each([
  ['a.test.js', "test('a', () => {});", true],
  ['a.test.js', "test('a', () => { const n = 1; expect(n).toBe(1); });", true],
  ['a.test.js', "test('a', () => { const n = price(); expect(n).toBe(1); });", false],
  ['a.test.js', "test('a', async () => { await import('./a.js'); });", false],
  ['a.test.js', "test('a', shared);", false],
  ['test_a.py', 'def test_a(self):\n    self.assertTrue(True)\n', true],
  ['test_a.py', 'def test_a(self):\n    self.assertTrue(self.cart)\n', false],
  ['a_test.go', 'package a\nfunc TestA(t *T) { t.Log("ok") }\n', true],
  ['a.rs', '#[test]\nfn a() { assert!(true); }', true],
  ['a.rs', '#[test]\nfn a() { assert!(price(1)); }', false],
])('in %s, whether %j is an empty test: %j', async (file, text, isEmpty) => {
  expect((await changesOf(file, '', text)).testFiles[0].tests).toMatchObject([{ isEmpty }]);
});

test('in Go, a changed helper is no test, and makes the tests of its file the evidence', async () => {
  const file = (n) => `package p\nfunc testIt(t *T) { is(t, ${n}) }\nfunc TestIt(t *T) { testIt(t) }\n`;
  const [{ changed }] = (await changesOf('p_test.go', file(1), file(2))).testFiles;
  expect(changed.map(({ name }) => name)).toEqual(['TestIt']);
});

test.each([
  [{ 'tox.ini': '[testenv]\ncommands = pytest --cov=shop\n' }, 'pytest', []],
  [{ 'pytest.ini': '[pytest]\naddopts = -q\n  # --cov\n' }, 'pytest', []],
  [{ 'pyproject.toml': '[tool.pytest.ini_options]\naddopts = [\n  "--cov",\n]\n' }, 'pytest', ['--no-cov']],
  [{}, 'pytest --cov=shop', ['--no-cov']],
])('with %j and `%s`, pytest gets %j', (files, command, options) => {
  const dir = tempDir();
  onTestFinished(() => fs.rmSync(dir, { recursive: true }));
  writeFiles(dir, files);
  expect(pytestOptions(dir, [], [command], undefined)).toEqual(options);
});

const fill = (forms, ...parts) =>
  fc
    .tuple(fc.constantFrom(...forms), ...parts)
    .map(([form, ...texts]) => form.replace(/\$(\d)/g, (_, n) => texts[n - 1]));

/** Programs of `forms`, in which $1 and $2 are expressions, and $3 and $4 statements. */
function programs({ values, expressions, simple, compound, indent = (text) => text, around }) {
  const expression = (depth) =>
    depth === 0
      ? fc.constantFrom(...values)
      : fill([...values, ...expressions], expression(depth - 1), expression(depth - 1));
  function statement(depth) {
    const inner = depth === 0 ? [] : [statement(depth - 1).map(indent), statement(depth - 1).map(indent)];
    return fill(depth === 0 ? simple : [...simple, ...compound], expression(2), expression(1), ...inner);
  }
  return fc.array(statement(2), { minLength: 1, maxLength: 3 }).map((all) => around(indent(all.join('\n'))));
}

const LANGUAGES = {
  'a.js': programs({
    values: ['a', 'b', '2', '"é😀"', 'true'],
    expressions: [
      '($1 + $2)',
      '$1&&$2',
      '$1 < $2',
      '($1 ? $2 : 3)',
      '[$1].map((x) => $2)[0]',
      '({ k: $1 }).k',
      'a- -2',
    ],
    simple: ['out.push($1);', 'a = $1\n;', 'return $1;', 'return($1);', 'return;', 'b++;', 'throw $1;', 'var c = $1;'],
    compound: [
      'if ($1) $3',
      'if ($1) $3 else $4',
      'if($1){$3}else{$4}',
      'for (const x of [1, 2]) $3',
      'switch ($1) { case 2: $3 default: $4 }',
      'try { $3 } catch { $4 }',
      'do $3 while (false);',
    ],
    around: (body) => `function f(a, b, out) {\n${body}\n}`,
  }),
  'a.py': programs({
    values: ['a', '2', '"é😀"', 'True'],
    expressions: ['$1 + $2', '$1 and $2', '($1 < $2)', '($1 if $2 else 3)', 'g(k=$1)', '{"k": $1}'],
    simple: ['g($1)', 'a = $1', 'a.b = $1; g($2)', 'return $1, $2', 'return', 'raise E($1)', 'if $1: g($2)'],
    compound: [
      'if $1:\n$3',
      'if $1:\n$3\nelif $2:\n$4',
      'while $1:\n$3',
      'try:\n$3\nexcept E:\n$4',
      'with $1 as c:\n$3',
    ],
    indent: (text) => text.replace(/^/gm, '    '),
    around: (body) => `def f(a):\n${body}\n`,
  }),
  'a.go': programs({
    values: ['a', '2', 'true'],
    expressions: ['$1 + $2', '$1 && $2', '($1 < $2)', 'g($1)', 'g(T{k: $1})'],
    simple: ['g($1)', 'a = $1', 'c := $1', 'return $1', 'a++', 'defer g($1)'],
    compound: [
      'if $1 {\n$3\n}',
      'if c := $1; $2 {\n$3\n} else if a {\n$4\n}',
      'for a = 0; $1; a++ {\n$3\n}',
      'switch {\ncase $1:\n$3\n}',
    ],
    around: (body) => `package p\nfunc f(a int) int {\n${body}\n}\n`,
  }),
  'a.rs': programs({
    values: ['a', '2', 'true'],
    expressions: ['$1 + $2', '$1 && $2', '($1 == $2)', 'g($1)?', '(if $1 { $2 } else { 3 })', 'g(|x| $1)'],
    simple: ['g($1);', 'a = $1;', 'let c = $1;', 'return $1;', 'm!($1);'],
    compound: [
      'if $1 { $3 }',
      'if let Some(c) = a { $3 } else { $4 }',
      'while $1 { $3 }',
      'match a { 1 => $1, _ => { $3 } };',
    ],
    around: (body) => `fn f(a: u8) -> u8 {\n${body}\na }\n`,
  }),
};

function edited(source, dir, change) {
  const edits = new Edits(dir);
  edits.add(source);
  change(edits);
  return edits.files().get(source.path);
}

const withProbes = (source, dir) =>
  edited(source, dir, (edits) => {
    for (const one of statementsIn(source)) edits.watch(one, source, (call) => probeAt(source, one, call));
  });

test.each(Object.keys(LANGUAGES))('every probe and every break leaves %s a file that parses', async (file) => {
  const property = fc.asyncProperty(LANGUAGES[file], async (text) => {
    const source = await parseFile(file, text);
    fc.pre(source !== undefined);
    const breaks = statementsIn(source).flatMap(breaksOf);
    const broken = breaks.map((one) => edited(source, '/ran', (edits) => edits.watch(one, source, one.splices)));
    for (const result of [withProbes(source, '/ran'), ...broken]) {
      if (file === 'a.js') expect(() => new vm.Script(result), result).not.toThrow();
      else expect(await parseFile(file, result), result).toBeDefined();
    }
  });
  await fc.assert(property, { seed: 7, numRuns: 25 });
});

test('probes and harmless rewordings leave what JavaScript does', async () => {
  const dir = tempDir();
  onTestFinished(() => fs.rmSync(dir, { recursive: true }));
  function behaviour(text, a, b) {
    const [f, out] = [new Function('process', `${text}\nreturn f;`)(process), []];
    try {
      return { returned: f(a, b, out), out };
    } catch (thrown) {
      return { thrown, out };
    }
  }
  const property = fc.asyncProperty(LANGUAGES['a.js'], fc.nat(3), fc.nat(3), async (text, a, b) => {
    const source = await parseFile('a.js', text);
    fc.pre(source !== undefined);
    const reworded = edited(source, dir, (edits) => {
      for (const one of statementsIn(source)) edits.add(source, breaksOf(one)[0]?.harmless);
    });
    for (const result of [withProbes(source, dir), reworded])
      expect(behaviour(result, a, b), result).toEqual(behaviour(text, a, b));
  });
  await fc.assert(property, { seed: 7, numRuns: 200 });
});
