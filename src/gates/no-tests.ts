// Reads from a test runner's own summary that it passed without running a test.

/** For each runner: how it says that nothing passed, and how it says that something did. A gate may run several. */
const SUMMARIES: Record<string, [none: RegExp, some?: RegExp]> = {
  node: [/^(?:#|ℹ) pass 0$/m, /^(?:#|ℹ) pass [1-9]/m],
  'Vitest, Jest, Bun': [
    /^No tests? (?:files )?found|^ *Tests:?\s+(?:no tests|\d+ (?:skipped|todo))/m,
    /\b[1-9]\d* pass(?:ed)?\b/,
  ],
  Mocha: [/^ *0 passing/m, /^ *[1-9]\d* passing/m],
  pytest: [/^=* ?(?:no tests ran|\d+ (?:skipped|deselected)[\w, ]*) in \d/m],
  unittest: [/^Ran (?:0 tests|(\d+) tests? in .*\s+OK \(skipped=\1\))/m, /^Ran ([1-9]\d*) (?!.*\s+OK \(skipped=\1\))/m],
  go: [/\[no test(?: files|s to run)\]$|^\t\S+\t+coverage: 0\.0% of statements$/m, /^ok\s(?!.*\[no tests to run\]$)/m],
  cargo: [/^test result: ok\. 0 passed/m],
  'RSpec, Minitest': [/^0 (?:examples|runs),/m, /^[1-9]\d* (?:examples?|runs?),/m],
  Maven: [
    /No tests to run|Tests are skipped|Tests run: (\d+), Failures: 0, Errors: 0, Skipped: \1\b/,
    /Tests run: ([1-9]\d*)\b(?!.*Skipped: \1\b)/,
  ],
  Gradle: [
    /^> Task \S*:test(?:\w*Test)? (?:NO-SOURCE|SKIPPED)$/m,
    /^> Task \S*:test(?:\w*Test)?(?: UP-TO-DATE| FROM-CACHE)?$/m,
  ],
  '.NET': [/^No test (?:is available|matches)/m, /\bPassed: +[1-9]/],
  CTest: [/^No tests were found/m, /% tests passed(?:, \d+ tests failed)? out of [1-9]/],
  ExUnit: [
    /^There are no tests to run|^All tests have been excluded|^(?:0 tests, )?0 failures\b/m,
    /\b([1-9]\d*) (?:(?:doc)?tests?|propert(?:y|ies)), \d+ failures?\b(?!, \1 (?:excluded|skipped))/,
  ],
  XCTest: [
    /Executed 0 tests|Test run with 0 tests|No matching test cases were run/,
    /Executed [1-9]|Test run with [1-9]/,
  ],
  TAP: [/^1\.\.0\b/m, /^1\.\.[1-9]/m],
  PHPUnit: [/^No tests executed/m, /^OK \([1-9]|^Tests: [1-9]\d*, Assertions: [1-9]/m],
  'a placeholder': [/^(?:Error: )?no tests?(?: specified| yet)?\W*$/im],
};

export function ranNoTests(output: string): boolean {
  const summaries = Object.values(SUMMARIES);
  return summaries.some(([none]) => none.test(output)) && !summaries.some(([, some]) => some?.test(output));
}
