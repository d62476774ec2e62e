// Finds a way to run a story's evidence on a copy of the work, and learns what that runs.
import fs from 'node:fs';
import path from 'node:path';
import { type Gate, type GateResult, isTestGate } from '../../core/gate.ts';
import { hasTestName } from '../../gates/test-paths.ts';
import { isTestFile } from '../weakening/paths.ts';
import { type Changes, parseFile, type TestFile } from './changes.ts';
import { familyOf, probeAt } from './probes.ts';
import type { Selection } from './runners.ts';
import { isNamed, type Test, testsIn } from './tests.ts';
import type { Edits, Setting, Trial, Trials } from './trials.ts';

/** Which tests a run has. Without `files`, all. With `only`, the files' other tests are switched off. */
export interface Scope {
  files?: readonly TestFile[];
  only?: readonly Test[];
}

/** A way to run tests that is green on the work. */
export interface Run extends Scope {
  commands: readonly Gate[];
  ran: Trial['ran'];
  ms: number;
}

/** Old test files that are named after a changed file, or that hold a cited test. */
export async function readOtherTests(
  root: string,
  paths: readonly string[],
  { sources, testFiles }: Changes,
  cited: readonly string[],
  globs: string[],
) {
  const stemOf = (file: string) =>
    path
      .basename(file)
      .replace(/\..*/, '')
      .replace(/^test_|_test$/, '');
  const stems = new Set(sources.map((source) => stemOf(source.path)));
  const missing = cited.filter((name) => !testFiles.some(({ tests }) => tests.some((test) => isNamed(test, name))));
  const lastWords = missing.flatMap(
    (name) =>
      name
        .replace(/\[.*\]$|\/[^/.]*$/, '')
        .match(/[\p{L}\d]+/gu)
        ?.at(-1) ?? [],
  );
  const found: TestFile[] = [];
  for (const file of paths.filter(
    (one) => (isTestFile(one, globs) || one.endsWith('.rs')) && !testFiles.some((other) => other.path === one),
  )) {
    const isRelated = stems.has(stemOf(file));
    if ((!isRelated && lastWords.length === 0) || !familyOf(file) || !fs.existsSync(path.join(root, file))) continue;
    const text = fs.readFileSync(path.join(root, file), 'utf8');
    const known = sources.find((source) => source.path === file)?.parsed;
    const parsed =
      isRelated || lastWords.some((word) => text.includes(word)) ? (known ?? (await parseFile(file, text))) : undefined;
    const tests = parsed ? testsIn(parsed) : [];
    if (tests.some((test) => isRelated || missing.some((name) => isNamed(test, name))))
      found.push({ path: file, parsed, tests, changed: [] });
  }
  return found;
}

/** Undefined where the files do not say which tests they concern, as with a fixture or a helper. */
function selectionOf({ files, only }: Scope): Selection | undefined {
  const runnable = files?.filter(({ path: file, tests }) => tests.length > 0 || hasTestName(file));
  if (!runnable?.length) return undefined;
  const tests = (only ?? runnable.flatMap((file) => file.tests)).filter(({ source }) =>
    /\.(?:go|rs)$/.test(source.path),
  );
  // A suite's methods are not what `go test` knows by name.
  const areNamed = tests.length > 0 && tests.every(({ node }) => node.type !== 'method_declaration');
  return { files: runnable.map((file) => file.path), names: areNamed ? tests.map(({ name }) => name) : undefined };
}

export class Evidence {
  readonly #trials: Trials;
  readonly #changes: Changes;
  readonly #testFiles: readonly TestFile[];
  /** The last failure on work that should pass. */
  red?: GateResult;
  isFlaky = false;

  constructor(trials: Trials, changes: Changes, others: readonly TestFile[]) {
    this.#trials = trials;
    this.#changes = changes;
    this.#testFiles = [...changes.testFiles, ...others];
  }

  /** Runs the tests of `scope` with further changes to the files. */
  try(scope: Scope & Omit<Setting, 'selection'>, change: (edits: Edits) => void = () => {}): Promise<Trial> {
    const only = scope.only && new Set(scope.only);
    return this.#trials.run({ ...scope, selection: selectionOf(scope) }, (edits) => {
      for (const { tests, parsed } of only ? (scope.files ?? []) : []) {
        const holds = (outer: Test, inner: Test) =>
          outer.node.start <= inner.node.start && inner.node.end <= outer.node.end;
        const wanted = tests.filter((test) => only?.has(test));
        const others = tests.filter((test) => !wanted.some((one) => holds(test, one) || holds(one, test)));
        const splices = others.flatMap(({ switchOff }) => switchOff);
        if (parsed && splices.length > 0) edits.add(parsed, splices);
      }
      change(edits);
    });
  }

  /** With a probe at each changed statement and each test. Undefined where that is red. */
  async probe(commands: readonly Gate[], scope: Scope, timeoutMs?: number): Promise<Run | undefined> {
    const { red, ran, ms } = await this.try({ ...scope, commands, timeoutMs }, (edits) => {
      for (const { parsed, statements } of this.#changes.sources) {
        if (parsed) edits.add(parsed);
        for (const statement of statements)
          edits.watch(statement, statement.source, (call) => probeAt(statement.source, statement, call));
      }
      for (const { parsed, tests } of this.#testFiles) {
        if (parsed) edits.add(parsed);
        for (const test of tests) {
          const { source, start } = test;
          if (start) edits.watch(test, source, (call) => probeAt(source, start, call));
        }
      }
    });
    this.red = red ?? this.red;
    return red ? undefined : { ...scope, commands, ran, ms };
  }

  /** The narrowest of `scopes` that is green. Tests may count on those before them, or a gate on all of its tests. */
  async firstGreen(commands: readonly Gate[], scopes: readonly Scope[]): Promise<Run | undefined> {
    for (const scope of scopes) {
      const run = await this.probe(commands, scope);
      if (run || this.red?.status === 'timeout') return run;
      const again = await this.probe(commands, scope);
      this.isFlaky ||= again !== undefined;
      if (again) return again;
    }
    return undefined;
  }

  /** Tests that import what a build makes see a change only after that build. */
  async withBuild(
    run: Run | undefined,
    commands: readonly Gate[],
    gates: readonly Gate[],
    scopes: readonly Scope[],
  ): Promise<Run | undefined> {
    const builds = gates.filter((gate) => /^(?:build|compile)/.test(gate.name) && !isTestGate(gate));
    const scripts = this.#changes.sources.flatMap(({ parsed, path: file }) =>
      parsed && familyOf(file) === 'javascript' ? parsed : [],
    );
    const loads = (one?: Run) => scripts.some((script) => one?.ran.has(script));
    if (builds.length === 0 || (run && (scripts.length === 0 || loads(run)))) return run;
    const built = await this.firstGreen([...builds, ...commands], scopes);
    return loads(built) ? built : (run ?? built);
  }
}

/** A test whose body is elsewhere has run if its file has. */
export const hasPassed = (test: Test, { ran }: Pick<Run, 'ran'>): boolean =>
  !test.isOff && ran.has(test.start ? test : test.source);
