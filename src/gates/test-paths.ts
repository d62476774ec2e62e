const TEST_NAMES = [
  /[._-](test|spec|cy|e2e|test-d)\.[cm]?[jt]sx?$/,
  /(^|\/)(tests?|test[-_][^/]*)\.[cm]?[jt]sx?$/,
  /(^|\/)(test_[^/]*|tests?)\.(py|rb|rs|c|cc|cpp)$/,
  /(^|\/)test[-_][^/]*\.(ba)?sh$/,
  /[._](test|spec)\.(py|go|rb|sh|bash|exs|dart|c|cc|cpp)$/,
  /(Tests?|IT|Spec)\.(java|kt|cs|php|swift|scala)$/,
  /\.bats$/,
];

/** The settings of an environment that is called "test", and the product's half of a Maven or Gradle project. */
const NO_TESTS = /(^|\/)(configs?|environments|envs?|settings)\/test\.\w+$|(^|\/)src\/main\/.*\.(java|kt|scala)$/;

/** Named the way test runners look for tests. */
export const hasTestName = (path: string): boolean =>
  TEST_NAMES.some((pattern) => pattern.test(path)) && !NO_TESTS.test(path);

export const inTestFolder = (path: string): boolean =>
  /(^|\/)(tests?|specs?|__tests__|e2e|cypress|[^/]+\.tests?)\//i.test(path);
