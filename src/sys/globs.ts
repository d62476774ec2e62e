import picomatch from 'picomatch';

const matchers = new Map<string, (path: string) => boolean>();

const isException = (glob: string) => /^!(?!\()/.test(glob);
const isAnchored = (glob: string) => glob.replace(/\/$/, '').includes('/');
const bare = (glob: string) => glob.replace(/^\.?\/|\/$/g, '');

/** It can match in any folder. */
export const isFloating = (glob: string): boolean =>
  !isException(glob) && (!isAnchored(glob) || glob.startsWith('**/'));

function matcherOf(glob: string): (path: string) => boolean {
  if (bare(glob) === '') return () => false;
  const pattern = isAnchored(glob) ? bare(glob) : `**/${bare(glob)}`;
  // In `app/(auth)/[id]/**`, the brackets are part of the folders' names.
  const literal = pattern.replace(/[()[\]]/g, '\\$&');
  const patterns = [pattern, literal].flatMap((one) => [one, `${one}/**`]);
  return picomatch(patterns, { dot: true });
}

function matchesOne(path: string, glob: string): boolean {
  const matcher = matchers.get(glob) ?? matcherOf(glob);
  matchers.set(glob, matcher);
  return matcher(path);
}

/**
 * As in `.gitignore`: a pattern without a slash matches at any depth, a folder stands for all that is in it, and a
 * later `!pattern` makes an exception.
 */
export function matches(path: string, globs: readonly string[]): boolean {
  const last = globs.findLast((glob) => matchesOne(path, isException(glob) ? glob.slice(1) : glob));
  return last !== undefined && !isException(last);
}

/** Whether a pattern names an ignored folder or something in it. `.env*` is not about a dependency's files. */
export function reachesInto(folder: string, globs: readonly string[]): boolean {
  const anchored = globs.filter((glob) => isAnchored(glob) && !isException(glob));
  const bases = anchored.map((glob) => `${picomatch.scan(bare(glob)).base}/`);
  return (
    matches(`${folder}_`, globs) ||
    bases.some((base) => base !== '/' && (base.startsWith(folder) || folder.startsWith(base)))
  );
}
