// What a file's path says about it.
import { isSample } from '../../core/generated.ts';
import { hasTestName, inTestFolder } from '../../gates/test-paths.ts';
import { matches } from '../../sys/globs.ts';
import { languageOf } from '../syntax/languages.ts';
import { configOf } from './config-rules.ts';

export const isSnapshot = (path: string): boolean => /\.(snap|ambr)$/.test(path);

/** A runner loads it ahead of the tests in other files. */
export const isSetUpFile = (path: string): boolean =>
  /(^|\/)(conftest\.py|(spec|test|rails)_helper\.rb|((vitest|jest|tests?)[.-]setup|setup-?[tT]ests)\.\w+)$/.test(path);

const isCode = (path: string) => languageOf(path) !== undefined || path.endsWith('.kt');

export const isTestFile = (path: string, globs: string[]): boolean =>
  matches(path, globs) ||
  (!isSample(path) &&
    (hasTestName(path) || isSnapshot(path) || isSetUpFile(path) || (inTestFolder(path) && isCode(path))));

/** Rust keeps its unit tests in the files that they test. */
export const mayHoldTests = (path: string, globs: string[]): boolean =>
  isTestFile(path, globs) || (path.endsWith('.rs') && !isSample(path));

/** It is a test even if it declares none. `src/commands/test.ts` and `test/test_helper.rb` are not. */
export const mayBeScript = (path: string, globs: string[]): boolean =>
  !/(helper|util|support|setup|conftest|__init__)s?\.\w+$|\.(go|rs|java|cs)$/i.test(path) &&
  (matches(path, globs) || (hasTestName(path) && (inTestFolder(path) || /^[^/]*$|\.(test|spec)\.|sh$/.test(path))));

const SET_ASIDE = /(^|\/)[._]*(disabled|skip(ped)?|ignored?|quarantine|old|archive)_*\/|(^|\/)(\.|_.*\.go$)/;
const GO_PLATFORM = /_(windows|plan9|js|wasm|wasip1|aix|solaris|android|ios|s390x|mips\w*)_test\.go$/;

/** Runners find tests by their files' names, so a move can switch a test off. */
export const isFoundByRunner = (path: string, globs: string[]): boolean =>
  (hasTestName(path) || /__tests__\/|\.rs$/.test(path) || matches(path, globs)) &&
  !SET_ASIDE.test(path) &&
  !GO_PLATFORM.test(path);

export const isRunnerConfig = (path: string): boolean => !isSample(path) && configOf(path) !== undefined;
