// What Python needs to run some of its tests, and to run them on a copy of the work.
import fs from 'node:fs';
import path from 'node:path';
import { shellQuote } from '../../core/text.ts';
import { hasTestName } from '../../gates/test-paths.ts';
import { readText } from '../../sys/files.ts';

/** The setting with the lines that continue it, which is alike in INI and TOML. */
const ADDOPTS = /^addopts\s*[=:].*(?:\r?\n[ \t]+.*)*/gm;
const SETTINGS = ['pyproject.toml', 'setup.cfg', 'pytest.ini', 'pytest.toml', 'tox.ini'];

/** The outermost folders and files that have Python tests, and none of the selected ones. */
function otherPythonTests(all: readonly string[], selected: readonly string[]): string[] {
  const outermost = (file: string) => {
    const folders = [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index + 1));
    return folders.find((folder) => !selected.some((one) => one.startsWith(folder))) ?? file;
  };
  return [
    ...new Set(
      all.filter((file) => file.endsWith('.py') && hasTestName(file) && !selected.includes(file)).map(outermost),
    ),
  ];
}

/** An editable install points at the user's checkout, so the folder from which a changed file is imported goes first. */
export function importRootOf(root: string, file: string): string | undefined {
  let dir = path.dirname(path.join(root, file));
  if (!fs.existsSync(path.join(dir, '__init__.py'))) return /^(.*\/src)(?:\/|$)/.exec(dir)?.[1] ?? root;
  while (dir !== root && fs.existsSync(path.join(dir, '__init__.py'))) dir = path.dirname(dir);
  return dir;
}

export function pytestOptions(
  root: string,
  paths: readonly string[],
  commands: readonly string[],
  selected: readonly string[] | undefined,
): string[] {
  const configured = SETTINGS.flatMap((file) => readText(path.join(root, file))?.match(ADDOPTS) ?? []);
  // Only a run that asks for coverage is sure to have the plugin that knows the option.
  const hasCoverage = [...commands, ...configured].some((text) => /^[^#]*--cov(?![\w-])/m.test(text));
  const others = selected ? otherPythonTests(paths, selected) : [];
  return [
    ...(hasCoverage ? ['--no-cov'] : []),
    ...others.map((file) => shellQuote(`--ignore=${path.join(root, file)}`)),
  ];
}
