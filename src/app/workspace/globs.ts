import picomatch from 'picomatch';

const matchers = new Map<string, (path: string) => boolean>();

const isAnchored = (glob: string) => glob.replace(/\/$/, '').includes('/');
const bare = (glob: string) => glob.replace(/^\.?\/|\/$/g, '');

/** As in `.gitignore`: a pattern without a slash matches at any depth, and a folder stands for all that is in it. */
export function matches(path: string, globs: readonly string[]): boolean {
  return globs.some((glob) => {
    const pattern = isAnchored(glob) ? bare(glob) : `**/${bare(glob)}`;
    if (bare(glob) === '') return false;
    const matcher = matchers.get(glob) ?? picomatch([pattern, `${pattern}/**`], { dot: true });
    matchers.set(glob, matcher);
    return matcher(path);
  });
}

/** Whether a pattern names an ignored folder or something in it. `.env*` is not about a dependency's files. */
export function reachesInto(folder: string, globs: readonly string[]): boolean {
  const bases = globs.filter(isAnchored).map((glob) => `${picomatch.scan(bare(glob)).base}/`);
  return (
    matches(`${folder}_`, globs) ||
    bases.some((base) => base !== '/' && (base.startsWith(folder) || folder.startsWith(base)))
  );
}
