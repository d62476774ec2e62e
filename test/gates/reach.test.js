// The tracer is checked against what bash and make really execute.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { treeAt } from '../../src/gates/disk.ts';
import { traceGate } from '../../src/gates/trace/index.ts';
import { folderWith, treeOf } from './support.js';

const SCRIPTS = ['a.sh', 'b.sh', 'checks/c.sh', 'checks/d.sh', 'unused.sh'];
const FILES = Object.fromEntries(SCRIPTS.map((name) => [name, `#!/bin/sh\necho ${name} >> "$LOG"\n`]));
const has = (program) => !spawnSync(program, ['--version']).error;
const scriptsIn = ({ files }) => SCRIPTS.filter((name) => files.some((file) => file.path === name));
const traced = (command, files) => scriptsIn(traceGate(command, treeOf({ ...FILES, ...files })));

/** All that runs, with and without CI set, is protected, and the script that nothing names is not. */
function expectCovered(command, files) {
  const root = folderWith({ ...FILES, ...files });
  const found = scriptsIn(traceGate(command, treeAt(root)));
  for (const name of SCRIPTS) fs.chmodSync(path.join(root, name), 0o755);
  const LOG = path.join(root, 'log');
  for (const more of [{}, { CI: '1' }]) {
    spawnSync('sh', ['-c', command], { cwd: root, env: { PATH: process.env.PATH, LOG, NAME: 'c', ...more } });
  }
  expect(found).toEqual(expect.arrayContaining(fs.readFileSync(LOG, 'utf8').trim().split('\n')));
  expect(found).not.toContain('unused.sh');
}

/** `@{` stands for a dollar and a brace. */
const lines = (text) =>
  text
    .replaceAll('@{', '${')
    .trim()
    .split('\n')
    .map((line) => line.replaceAll(' ⏎ ', '\n').replaceAll('→', '\t'));

describe.runIf(has('bash'))('bash', () => {
  test.each(
    lines(String.raw`
(( x = 1 << 20 )) ⏎ sh a.sh
echo $'it\'s' ⏎ sh a.sh
n=$(grep -cF ")" a.sh) ⏎ sh b.sh
function main { sh a.sh; }; main "$@"
run() { local s=$1; shift; sh "$s" "$@"; }; run a.sh; run b.sh x
step() { shift; "$@"; }; step "" sh a.sh; step lint cat unused.sh
all() { while [ $# -gt 0 ]; do sh "$1"; shift; done; }; all a.sh b.sh checks/c.sh
all() { for s; do sh $s; done; }; all a.sh b.sh
pick() { s=a.sh; [ "$CI" ] && return; s=b.sh; }; pick; sh $s
BASH_ENV=./a.sh bash -c true
shopt -s expand_aliases ⏎ alias gate='sh a.sh' ⏎ gate
name() { echo a.sh; }; sh "$(name)"
do_c() { sh a.sh; }; "do_$NAME"
if [ "$CI" ]; then s=a.sh; else s=b.sh; fi; sh $s
s=a.sh; [ "$CI" ] && s=b.sh; sh $s
case "$CI" in 1) s=a;; *) s=b;; esac; ./$s.sh
s=unused.sh; s=a.sh; sh $s
s=a.sh; for i in 1 2; do sh $s; s=b.sh; done
sh "@{S:-a.sh}"; : "@{T:=b.sh}"; sh $T
v=s; s=a.sh; sh @{!v}
all=(a.sh); all+=(b.sh); for s in "@{all[@]}"; do sh "$s"; done
cmd=(sh a.sh); "@{cmd[@]}"
declare -A m=([x]=a.sh [y]=b.sh); sh "@{m[y]}"
for s in {a,b}.sh checks/?.sh; do sh $s; done
sh "checks/$NAME.sh"
diff <(sh a.sh) <(sh b.sh)
echo "@{X:-$(sh a.sh)}" $(( $(sh b.sh) + 1 ))
sh <<E ⏎ sh a.sh ⏎ E
cat <<'E' | bash -s b.sh ⏎ sh $1 ⏎ E
cat <<E ⏎ $(sh a.sh) ./unused.sh ⏎ E
bash <<< 'sh a.sh'; source <(cat b.sh)
trap 'sh a.sh' EXIT
end() { sh a.sh; }; trap end EXIT
c='sh a.sh'; eval "$c"; eval "$(cat b.sh)"
sh -c 'sh "$1"' _ a.sh
find checks -name '*.sh' -exec sh {} \;
find checks -name '*.sh' -print0 | sort -z | xargs -0 -n1 sh
ls checks | xargs -I{} sh checks/{}
find checks -type f | while IFS= read -r f; do "$f"; done
while read -r f; do sh $f; done < <(printf '%s\n' a.sh b.sh)
mapfile -t all < <(ls checks/*.sh); for f in "@{all[@]}"; do sh $f; done
if [ "$CI" ]; then cd checks; sh c.sh; fi; sh d.sh; sh a.sh
pushd checks; sh c.sh; popd; sh a.sh
for d in ch*/; do (cd "$d" && sh c.sh); done
here=$(cd "$(dirname "@{BASH_SOURCE[0]}")" && pwd); cd /; sh "$here/a.sh"
set -- a.sh b.sh; sh $2
PATH=$PWD/checks:$PATH; c.sh
d=$(echo checks | tr x y); cd "$d"; sh c.sh
s=$(echo checks/c.sh | sed s/x/y/); cat checks/c.sh >/dev/null; $s
. ./lib.sh; each a b
t=$(mktemp); trap 'rm -f "$t"' EXIT; exec bash -- a.sh
until sh a.sh; do :; done; ! sh b.sh & wait
S=a.sh sh inner.sh; env S=b.sh sh inner.sh
env -S "sh a.sh"; flock lock -c "sh b.sh"
sed s/x/x/ a.sh | sh; tail -n +2 b.sh | sh
time nice -n 1 timeout 5 bash -o pipefail a.sh
`),
  )('%s', (script) =>
    expectCovered('bash gate.sh', {
      'gate.sh': `${script}\n`,
      'lib.sh': 'each() { for n in "$@"; do sh "$n.sh"; done; }\n',
      'inner.sh': 'sh $S\n',
    }),
  );

  const NESTINGS = [
    (body, n) => `f${n}() {\n${body}\n}\nf${n}`,
    (body) => `(\n${body}\n)`,
    (body) => `out=$(\n${body}\n)`,
    (body) => `case x in x)\n${body}\n;; esac`,
    (body) => `for i in 1; do\n${body}\ndone`,
    (body) => `if [ "$CI" ]; then\n${body}\nelse sh b.sh; fi`,
    (body) => `eval '${body.replaceAll("'", "'\\''")}'`,
    (body) => `bash -c '${body.replaceAll("'", "'\\''")}'`,
    (body, n) => `bash <<'E${n}'\n${body}\nE${n}`,
    (body) => `(( x = 1 << 2 )); echo $'\\'' ")" # '\n${body}`,
  ];
  test('any nesting of these', () => {
    const property = fc.property(fc.array(fc.constantFrom(...NESTINGS), { maxLength: 5 }), (nestings) => {
      expectCovered('bash gate.sh', { 'gate.sh': nestings.reduce((body, nest, n) => nest(body, n), 'sh a.sh') });
    });
    fc.assert(property, { seed: 7, numRuns: 25 });
  });
});

describe.runIf(has('make'))('make', () => {
  test.each(
    lines(`
ifdef CI ⏎ S = a.sh ⏎ else ⏎ S = b.sh ⏎ endif ⏎ test: ⏎ →sh $(S)
ifdef CI ⏎ S = a ⏎ else ⏎ S = b ⏎ endif ⏎ test: ⏎ →./$(S).sh
S ?= a.sh ⏎ S += b.sh ⏎ test: ⏎ →for s in $(S); do sh $$s; done
S := a ⏎ S := $(S) b ⏎ test: ⏎ →$(foreach s,$(S),sh $(s).sh &&) true
test: S = a.sh ⏎ test: ⏎ →sh $S
export S = a.sh ⏎ test: ⏎ →sh inner.sh
define run ⏎ @sh $(1).sh ⏎ endef ⏎ test: ⏎ →$(call run,a) ⏎ →$(call run,b)
define rule ⏎ test:: ⏎ →sh $(1).sh ⏎ endef ⏎ $(foreach s,a b,$(eval $(call rule,$(s))))
test: ⏎ →for s in $(wildcard checks/*.sh); do sh $$s; done
test: run-a run-b ⏎ run-%: ⏎ →sh $*.sh
test: $(patsubst checks/%.sh,%.ok,$(wildcard checks/*.sh)) ⏎ %.ok: checks/%.sh ⏎ →sh $<
ALL = a.sh b.sh ⏎ test: $(ALL:.sh=.ok) ⏎ $(ALL:.sh=.ok): %.ok: %.sh ⏎ →./$<
test: a.sh ⏎ test: b.sh ⏎ →for s in $^; do sh $$s; done
test: ⏎ →sh checks/$(NAME).sh
test: ⏎ →sh $(if $(CI),a,b).sh
S_1 = a.sh ⏎ S_ = b.sh ⏎ test: ⏎ →sh $(S_$(CI)) a.sh
S := $(shell find checks -name '*.sh') ⏎ test: ⏎ →sh $(firstword $(S))
test: ⏎ →$(MAKE) one S=a ⏎ →$(MAKE) one S=b ⏎ one: ⏎ →sh $(CURDIR)/$(S).sh
include $(wildcard *.mk) ⏎ test: more
.ONESHELL: ⏎ test: ⏎ →cd checks ⏎ →sh c.sh
.SUFFIXES: .sh .ok ⏎ test: a.ok ⏎ .sh.ok: ⏎ →sh $< ⏎ →sh b.sh
.DEFAULT: ⏎ →sh a.sh
.RECIPEPREFIX = > ⏎ test: ⏎ > sh a.sh
VPATH = lib:checks ⏎ test: c.sh ⏎ →sh $<
vpath %.sh checks ⏎ test: c.sh d.sh ⏎ →for s in $^; do sh $$s; done
.SECONDEXPANSION: ⏎ D = one ⏎ test: $$(D) ⏎ one: ⏎ →sh a.sh
-include made.mk ⏎ made.mk: ⏎ →sh a.sh ⏎ test: ;
test: ; echo "#"; sh a.sh
test: checks/c.ok ⏎ %.ok: ⏎ →sh $(@D)/c.sh
test: ; sh a.sh ⏎ other: ⏎ →sh unused.sh
`),
  )('%s', (text) =>
    expectCovered('make test', { Makefile: `${text}\n`, 'inner.sh': 'sh $S\n', 'x.mk': 'more:\n\tsh b.sh\n' }),
  );
});

test.each(
  lines(`
s := if os() == "linux" { "a.sh" } else { "b.sh" } ⏎ test: ⏎ →sh {{s}}
s := env("S", "a") ⏎ test t="b": ⏎ →sh {{s}}.sh && sh {{ "." / t + ".sh" }}
test: (run "a") && (run "b") ⏎ run s: ⏎ →sh {{justfile_directory()}}/{{s}}.sh
export S := "a.sh" ⏎ test: ⏎ →sh $S ⏎ →just run b ⏎ run s: ⏎ →#!/bin/sh ⏎ →x={{s}} ⏎ →sh $x.sh
`),
)('just: %s', (justfile) =>
  expect(traced('just test', { justfile })).toEqual(expect.arrayContaining(['a.sh', 'b.sh'])),
);

describe('what cannot be followed fails closed', () => {
  const repeat = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join('\n');

  test('a script that does not parse protects all that it names', () => {
    expect(traced('sh gate.sh', { 'gate.sh': 'echo "\ncat a.sh\ncd checks\nfoo c.sh' })).toEqual([
      'a.sh',
      'checks/c.sh',
    ]);
  });

  test.each([
    ['a wholly unknown script', 'sh "$(pick)"; sh a.sh'],
    ['a name that is cut out of another', 'f=x/a.txt; b=@{f##*/}; sh "@{b%.*}.sh"'.replaceAll('@{', '${')],
    ['deep nesting', `${'( '.repeat(5000)}sh a.sh${' )'.repeat(5000)}`],
    ['a function that never ends', 'f() { f "$1"x; f "$1"y; }; f; sh a.sh'],
    ['a script that calls itself', 'sh gate.sh $1x; sh a.sh'],
    ['a value that doubles', `x=x\n${'x=$x$x\n'.repeat(60)}sh a.sh`],
    ['calls that double', `${repeat(40, (n) => `f${n}() { f${n + 1}; f${n + 1}; }`)}\nf0; sh a.sh`],
    ['alternatives that multiply', `s=\n${repeat(40, (n) => `[ $A ] && s=$s${n}`)}\n[ $A ] && s=a; sh $s.sh`],
  ])('%s', (_, script) => expect(traced('sh gate.sh', { 'gate.sh': script })).toContain('a.sh'));

  test('make variables that double', () => {
    const Makefile = `${repeat(60, (n) => `V${n} = $(V${n + 1}) $(V${n + 1})`)}\ntest:\n\techo $(V0)\n\tsh a.sh\n`;
    expect(traced('make test', { Makefile })).toContain('a.sh');
  });

  test.each([
    'f() { f "$1"x; }; f; sh a.sh',
    'sh gate.sh -v "$@"; sh a.sh',
    `${repeat(40, (n) => `[ $A ] && flags="$flags -${n}"`)}\nsh a.sh $flags`,
  ])('ordinary recursion and options stay within the bounds: %#', (script) => {
    expect(traced('sh gate.sh', { 'gate.sh': script })).toEqual(['a.sh']);
  });

  test('a long script is still followed exactly', () => {
    const script = `${repeat(20_000, (n) => `v${n}=$(echo "line ${n}")`)}\nsh a.sh`;
    expect(traced('sh gate.sh', { 'gate.sh': script })).toEqual(['a.sh']);
  });

  test.each(['sh "$X"; node "$X"', 'f() { f $1x; }; f', 'make test', 'echo "src/a.sh calc.py tests/a_test.sh'])(
    '%s spares tests and the product',
    (command) => {
      const own = {
        'src/a.sh': '',
        'calc.py': 'raise X',
        'index.js': 'throw x',
        'tests/a_test.sh': '',
        'README.md': '',
      };
      const Makefile = `test:\n\tzip ${Object.keys(own).join(' ')}\n`;
      const { files } = traceGate(command, treeOf({ ...own, Makefile }));
      expect(files.filter((file) => file.path in own)).toEqual([]);
    },
  );
});

test.each(['awk -f check.awk log', 'sed -n -f check.awk log', 'jq -e -f check.awk log'])(
  '%s protects its script',
  (command) => {
    expect(traceGate(command, treeOf({ 'check.awk': '', log: '' })).files).toEqual([{ path: 'check.awk' }]);
  },
);
