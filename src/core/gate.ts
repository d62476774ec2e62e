import { MINUTE } from './duration.ts';

export const DEFAULT_GATE_TIMEOUT = 30 * MINUTE;

/** A command that must exit 0. */
export interface Gate {
  name: string;
  command: string;
  /** A JUnit XML report that the command writes, relative to the project's root. */
  junit?: string;
  /** Globs. A story that changes no such file does not have to pass it. */
  paths?: string[];
  /** It is one of a story's own `verify` commands. */
  ofStory?: boolean;
  /** The work itself has brought it, so it has to pass, and yet says nothing for the work. */
  isNew?: boolean;
}

/** The outcome of each test in a report, by its full name. */
export type TestReport = Record<string, 'passed' | 'failed' | 'skipped'>;

export interface GateResult extends Gate {
  /** `flaky` failed once and then passed on the same tree. */
  status: 'pass' | 'flaky' | 'fail' | 'timeout';
  ms: number;
  exitCode?: number;
  /** The start and the end of a red gate's output. */
  output?: string;
  /** Where the whole output is. */
  log?: string;
  /** Present when the gate wrote its JUnit report. `report` is the key of the stored outcomes. */
  tests?: { passed: number; failed: number; skipped: number; report: string };
  /** Green, by a runner that says that no test passed. */
  ranNoTests?: boolean;
  /** Red while other gates ran. */
  hadCompany?: boolean;
  /** Red, but let through by `--allow-red`. */
  tolerated?: boolean;
}

export const isGreen = ({ status }: Pick<GateResult, 'status'>): boolean => status === 'pass' || status === 'flaky';

export const isTestGate = ({ name, command, ofStory }: Gate): boolean =>
  !ofStory && (/test|spec/i.test(name) || /\b(?:\w*test|r?spec|jest|mocha|ava)s?\b/.test(command));

/** Those of `found` that none of the `known` gates stands for. */
export const gatesBeyond = (known: readonly Gate[], found: readonly Gate[]): Gate[] =>
  found.filter((gate) => !known.some(({ name, command }) => name === gate.name || command === gate.command));

/** A file that decides what a gate does, relative to the project's root. */
export interface GateFile {
  path: string;
  /** The scripts or targets that the gate reaches. Absent when the whole file counts. */
  parts?: string[];
}

/** One file's text before and after a change. A side is absent where the file is. */
export interface FileEdit {
  path: string;
  before?: string;
  after?: string;
}

/** A change that makes the tests prove less, such as "2 assertions removed". */
export interface Weakening {
  path: string;
  what: string;
  /** Where the first such change is in the new text. Absent for what is gone. */
  lines?: [first: number, last: number];
}
