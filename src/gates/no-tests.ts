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
  unittest: [/^Ran 0 tests/m, /^Ran [1-9]/m],
  go: [/\[no test(?: files|s to run)\]$/m, /^ok\s(?!.*\[no tests to run\]$)/m],
  cargo: [/^test result: ok\. 0 passed/m],
  'RSpec, Minitest': [/^0 (?:examples|runs),/m, /^[1-9]\d* (?:examples?|runs?),/m],
  Maven: [/No tests to run|Tests are skipped/, /Tests run: [1-9]/],
  PHPUnit: [/^No tests executed/m, /^OK \([1-9]/m],
  'a placeholder': [/^(?:Error: )?no tests?(?: specified| yet)?\W*$/im],
};

export function ranNoTests(output: string): boolean {
  const summaries = Object.values(SUMMARIES);
  return summaries.some(([none]) => none.test(output)) && !summaries.some(([, some]) => some?.test(output));
}
