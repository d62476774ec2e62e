// Guesses from a path whether a file is written by hand, or left by a tool.
import path from 'node:path';
import { hasGeneratedName } from '../core/generated.ts';

const CODE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|astro|py|rb|php|go|rs|java|kt|scala|cs|fs|swift|dart|exs?|lua|sh|sql|c|cc|cpp|h|hpp)$/;
const JAVASCRIPT = /\.[cm]?jsx?$/;
const TYPESCRIPT = /\.[cm]?tsx?$/;
/** Hidden files, and settings for one machine. */
const LOCAL = /\.local\.|(?:^|\/)\./;

/** For a file outside the folders of dependencies and build output. */
const mayBeSource = (file: string) =>
  !LOCAL.test(file) &&
  !hasGeneratedName(file) &&
  !/^(?:te?mp|logs?|storage|var|cache)\/|(?:^|\/)(?:gen|htmlcov|bootstrap\/cache)\//.test(file);

/** Which of `files` are source in a project that has `tracked`. With `anyKind`, not only code is. */
export function sourcesAmong(files: readonly string[], tracked: readonly string[], anyKind: boolean): string[] {
  const scripts = tracked.filter((file) => JAVASCRIPT.test(file));
  const typed = tracked.filter((file) => TYPESCRIPT.test(file));
  const names = new Set([...scripts, ...typed].map((file) => path.parse(file).name));
  const isCopy = (file: string) => names.has(path.parse(file).name) && !/(?:^|\/)src\//.test(file);
  const isCompiled = (file: string) => JAVASCRIPT.test(file) && (typed.length > scripts.length || isCopy(file));
  const kinds = new Set(anyKind ? tracked.map((file) => path.extname(file)).filter(Boolean) : []);
  return files.filter(
    (file) => mayBeSource(file) && (CODE.test(file) || kinds.has(path.extname(file))) && !isCompiled(file),
  );
}
