// The test files that a piece of work leaves as they are, but that concern it.
import path from 'node:path';
import { readText } from '../../sys/files.ts';
import { isTestFile } from '../weakening/paths.ts';
import { type Changes, parseFile, type TestFile } from './changes.ts';
import { familyOf } from './probes.ts';
import { isNamed } from './test-names.ts';
import { testsIn } from './tests.ts';

const stemOf = (file: string) =>
  path
    .basename(file)
    .replace(/\..*/, '')
    .replace(/^test_|_test$/, '');

/** Without the case of a test that has several. */
const lastWordOf = (name: string) =>
  name
    .replace(/\[.*\]$|\/[^/.]*$/, '')
    .match(/[\p{L}\d]+/gu)
    ?.at(-1);

/** Those that are named after a changed file, or that hold a cited test. */
export async function readOlderTests(
  root: string,
  paths: readonly string[],
  { sources, testFiles }: Changes,
  cited: readonly string[],
  globs: string[],
): Promise<TestFile[]> {
  const stems = new Set(sources.map((source) => stemOf(source.path)));
  const missing = cited
    .flatMap((name) => [name, ...name.split(/[;,] /)])
    .filter((name) => !testFiles.some(({ tests }) => tests.some((test) => isNamed(test, name))));
  const lastWords = missing.flatMap((name) => lastWordOf(name) ?? []);
  const mayHaveTests = (file: string) => familyOf(file) && (isTestFile(file, globs) || file.endsWith('.rs'));
  const found: TestFile[] = [];
  for (const file of paths.filter((one) => mayHaveTests(one) && !testFiles.some((other) => other.path === one))) {
    const isRelated = stems.has(stemOf(file));
    const text = isRelated || lastWords.length > 0 ? readText(path.join(root, file)) : undefined;
    if (!text || !(isRelated || lastWords.some((word) => text.includes(word)))) continue;
    const parsed = sources.find((source) => source.path === file)?.parsed ?? (await parseFile(file, text));
    const tests = parsed ? testsIn(parsed) : [];
    if (tests.some((test) => isRelated || missing.some((name) => isNamed(test, name))))
      found.push({ path: file, parsed, tests, changed: [] });
  }
  return found;
}
