// Finds a way to run a story's evidence on a copy of the work, and learns what that runs.
import type { Gate, GateResult } from '../../core/gate.ts';
import { hasTestName } from '../../gates/test-paths.ts';
import type { Changes, TestFile } from './changes.ts';
import { probeAt } from './probes.ts';
import type { Selection } from './runners.ts';
import type { Test } from './tests.ts';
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

/** Otherwise it is a fixture or a helper. */
export const isRunnable = ({ path, tests }: TestFile): boolean => tests.length > 0 || hasTestName(path);

/** Undefined where the files do not say which tests they concern. */
function selectionOf({ files, only }: Scope): Selection | undefined {
  const runnable = files?.filter(isRunnable);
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
    for (const { statements } of this.#changes.sources)
      for (const statement of statements) if (statement.form === 'declared') ran.add(statement);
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
}

/** A test whose body is elsewhere has run if its file has. */
export const hasPassed = (test: Test, { ran }: Pick<Run, 'ran'>): boolean =>
  !test.isOff && ran.has(test.start ? test : test.source);

/** One after the other. The first one says which tests a runner takes. */
export const inSequence = (runs: readonly Run[]): Run | undefined =>
  runs[0] && {
    ...runs[0],
    commands: runs.flatMap(({ commands }) => commands),
    ran: new Set(runs.flatMap(({ ran }) => [...ran])),
    ms: runs.reduce((sum, { ms }) => sum + ms, 0),
  };
