// Other people's code that the work brings into the project.
import type { Check, Files } from '../../core/check.ts';
import type { Finding } from '../../core/finding.ts';
import { isSample } from '../../core/generated.ts';
import { clip, listOf, oneLine } from '../../core/text.ts';
import { plainText } from '../../sys/text.ts';
import { type Dependency, readerOf } from './manifests.ts';

const MOST_NAMED = 30;

/** Undefined where the file cannot be read. */
async function dependenciesIn(files: Files, path: string): Promise<Dependency[] | undefined> {
  const text = plainText(files.read(path) ?? '');
  try {
    return text.trim() === '' ? [] : await readerOf(path)?.(text);
  } catch {
    return undefined;
  }
}

/** A known name that now comes from another place is other code. A new version is not. */
const keyOf = ({ name, source = '' }: Dependency) => `${name.toLowerCase().replace(/[-_.]+/g, '-')} ${source}`;

/** An address may hold a password. */
const describe = ({ name, version, source }: Dependency) =>
  clip(oneLine([name, source ? `from ${source.replace(/(?<=\/\/)[^/]*@/, '')}` : version].join(' ')), 200);

export const newDependencies: Check = async ({ base, work, paths }) => {
  const manifests = paths.filter((path) => readerOf(path) && !isSample(path));
  const read = await Promise.all(
    manifests.map(async (path) => ({
      path,
      before: (await dependenciesIn(base, path)) ?? [],
      after: await dependenciesIn(work, path),
    })),
  );
  // What has left one manifest for another is not new.
  const moved = read.flatMap(({ before, after }) =>
    before.filter((old) => after?.every((one) => keyOf(one) !== keyOf(old))),
  );
  return read.flatMap(({ path, before, after }): Finding[] => {
    const note = { kind: 'new-dependency', consequence: 'note', path } as const;
    if (!after) return [{ ...note, text: `${path} could not be read, so it may have new dependencies` }];
    const known = new Set([...before, ...moved].map(keyOf));
    const added = [...new Map(after.map((one) => [keyOf(one), one]))].filter(([key]) => !known.has(key));
    const names = listOf(
      added.map(([, one]) => describe(one)),
      MOST_NAMED,
    );
    return added.length > 0
      ? [{ ...note, text: `new ${added.length > 1 ? 'dependencies' : 'dependency'} in ${path}: ${names}` }]
      : [];
  });
};
