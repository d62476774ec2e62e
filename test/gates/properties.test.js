import fc from 'fast-check';
import { expect, test } from 'vitest';
import { detectProject, detectSetup } from '../../src/gates/index.ts';
import { gateChanges } from '../../src/gates/trace/index.ts';
import { damaged } from './damage.js';
import { folderWith, treeOf } from './support.js';

const check = (numRuns, ...property) => fc.assert(fc.property(...property), { seed: 7, numRuns });

const GATE_FILES = {
  Makefile: 'A = $(B) x\nB = $(A)\ninclude Makefile\nifdef C\ntest: a\n\t$(MAKE) $(A)\nendif\n%:\n\tsh gate.sh $@\n',
  justfile: 'a := "b"\nimport "justfile"\n[unix]\ntest x="1": test\n  just {{a}} && npm test\n',
  'package.json': '{"workspaces":["*"],"scripts":{"test":"run-s a* && make test","a":"sh gate.sh \\"$@\\""}}',
  'gate.sh': 'cd "$(dirname "$0")"\nfor a in *.sh; do (sh $a $1$1 `just`); done <<E\nE\n',
};

const anyText = fc.oneof(...Object.values(GATE_FILES).map(damaged));

const gateFiles = fc.record(
  Object.fromEntries(Object.entries(GATE_FILES).map(([path, text]) => [path, damaged(text)])),
);
const COMMAND = 'make test; just test; npm test; sh gate.sh';

test('any gate can be traced, and a gate file that was restored needs no more restoring', () => {
  check(150, gateFiles, gateFiles, (files, changed) => {
    const changesIn = (work) => gateChanges([COMMAND], treeOf(files), treeOf(work), new Set(Object.keys(files)));
    const restored = Object.fromEntries(changesIn(changed).map(({ path, restored }) => [path, restored]));
    expect(changesIn({ ...changed, ...restored })).toEqual([]);
  });
});

test('any manifest can be read', () => {
  const names = `package.json deno.json pyproject.toml Cargo.toml go.mod pom.xml build.gradle Gemfile a.sln Makefile
    justfile pnpm-workspace.yaml`.split(/\s+/);
  check(60, fc.subarray(names), fc.oneof(anyText, fc.json()), (present, text) => {
    const root = folderWith(Object.fromEntries(present.map((name) => [name, text])));
    for (const { command } of detectProject(root).gates) expect(command).not.toMatch(/undefined|\n/);
    expect(detectSetup(root)?.command ?? '').not.toMatch(/undefined/);
  });
});
