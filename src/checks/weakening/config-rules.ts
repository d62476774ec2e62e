/** Which files configure a test runner, and, where a file also holds other things, which part of it. */
const RUNNER_CONFIGS: { files: RegExp; context?: RegExp }[] = [
  {
    files:
      /^(vitest|jest|playwright|cypress|ava|karma)(\.[\w-]+)*\.(config|conf|workspace)(\.\w+)*\.([cm]?[jt]s|json)$/,
  },
  { files: /^(\.(mocharc|nycrc|c8rc)(\.\w+)?|\.?pytest\.(ini|toml)|\.coveragerc|nextest\.toml)$/ },
  { files: /^\.rspec$/ },
  { files: /^conftest\.py$/, context: /^collect_ignore/ },
  { files: /^\.cargo\/config(\.toml)?$/, context: /^target .* runner$/ },
  { files: /^(vite\.config\.[cm]?[jt]s|deno\.jsonc?|bunfig\.toml)$/, context: /^test\b/ },
  { files: /^package\.json$/, context: /^(jest|mocha|ava|nyc|c8)\b|^workspaces$/ },
  { files: /^pnpm-workspace\.yaml$/, context: /^packages$/ },
  { files: /^(pyproject\.toml|setup\.cfg|tox\.ini)$/, context: /pytest|coverage/ },
  {
    files: /^Cargo\.toml$/,
    context:
      /^(package autotests|(lib|bin|test) (test|doctest|harness)|test required-features|workspace (default-)?members)$/,
  },
];

export const configOf = (path: string) =>
  RUNNER_CONFIGS.find(({ files }) => files.test(/(\.cargo\/)?[^/]*$/.exec(path)?.[0] ?? ''));

/** Lists to which adding leaves something out. */
export const EXCLUDES =
  /^(exclude|ignore|omit|testIgnore|excludeSpecPattern|(test|module|coverage)PathIgnorePatterns|coverageExclude|norecursedirs|collect_ignore(_glob)?)$/;

/** Lists from which removing leaves something out. */
export const INCLUDES =
  /^(include|testMatch|testRegex|roots|root|testDir|dir|spec|specPattern|files|testpaths|python_files|projects|workspaces|packages|(default-)?members)$/;

/** Numbers that are a minimum. */
export const THRESHOLDS = /^(lines|branches|functions|statements|fail[_-]under|coverageThreshold)$/;

/** Settings that choose among tests or forgive failures, with the values that do so. */
export const FILTERS: [key: RegExp, value: RegExp][] = [
  [/^(testNamePattern|f?grep|grepInvert|match|shard|default-filter|required-features|runner|option)$/, /./],
  [/^python_(functions|classes)$/, /^(?!.*(^|[\s'"])test_?\*?($|[\s'"]))/is],
  [
    /^(passWithNoTests|dangerouslyIgnoreUnhandledErrors|onlyChanged|changed|ignoreSnapshots|update|dry-?[rR]un|pass-on-failing-test-suite)$/,
    /^true/,
  ],
  [/^(autotests|test|doctest|harness|check-coverage)$/, /^false/],
];

/** The same, among the command-line options that a config holds for pytest or RSpec. */
export const FILTER_OPTIONS =
  /(?<!\S)(?:-[km] ?(?:"[^"]*"|'[^']*'|\S+)|--(?:deselect|ignore(?:-glob)?|tag|exclude-pattern|pattern|example)[= ]\S+|--(?:co|collect-only|lf|last-failed|no-cov|dry-run|setup-only|setup-plan)(?!\S))/g;
