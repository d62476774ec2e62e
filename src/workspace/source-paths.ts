// Guesses from a path whether a file is written by hand, or left by a tool.
import path from 'node:path';
import { folderOf, hasGeneratedName, kindOfFolder } from '../core/generated.ts';
import { foldersOf } from '../git/disk.ts';
import { entriesOf } from './ignored.ts';

const CODE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|astro|py|rb|php|go|rs|java|kt|scala|cs|fs|swift|dart|exs?|lua|sh|sql|c|cc|cpp|h|hpp)$/;
const JAVASCRIPT = /\.[cm]?jsx?$/;
const TYPESCRIPT = /\.[cm]?tsx?$/;
/** Hidden files, and settings for one machine. */
const LOCAL = /\.local\.|(?:^|\/)\./;
const MANIFEST =
  /^(?:(?:package|composer|deno)\.json|(?:pyproject|Cargo)\.toml|setup\.py|go\.mod|pom\.xml|build\.gradle.*|CMakeLists\.txt|Makefile|Gemfile|mix\.exs|pubspec\.yaml|.*\.[cf]sproj)$/;

/** `name` is from `top`, the top of the repository. A folder has a closing slash. */
export function mayBeSource(top: string, name: string): boolean {
  const isPackage = (folder: string) =>
    folder === '.' || entriesOf(path.join(top, folder)).some((entry) => MANIFEST.test(entry.name));
  // Further down than the top of a package, the name of an output folder is as often that of source.
  const isOutput = (folder: string) => kindOfFolder(path.basename(folder)) && isPackage(path.dirname(folder));
  const isTools = folderOf(name, 'tool') || /(?:^|\/)(?:gen|htmlcov|bootstrap\/cache)\//.test(name);
  return !LOCAL.test(name) && !hasGeneratedName(name) && !isTools && !foldersOf(name).some(isOutput);
}

/** Which of `files` are source in a project that has `tracked`. With `anyKind`, not only code is. */
export function sourcesAmong(files: readonly string[], tracked: readonly string[], anyKind: boolean): string[] {
  const scripts = tracked.filter((file) => JAVASCRIPT.test(file));
  const typed = tracked.filter((file) => TYPESCRIPT.test(file));
  const names = new Set([...scripts, ...typed].map((file) => path.parse(file).name));
  const isCopy = (file: string) => names.has(path.parse(file).name) && !/(?:^|\/)src\//.test(file);
  const isCompiled = (file: string) => JAVASCRIPT.test(file) && (typed.length > scripts.length || isCopy(file));
  const kinds = new Set(anyKind ? tracked.map((file) => path.extname(file)).filter(Boolean) : []);
  return files.filter((file) => (CODE.test(file) || kinds.has(path.extname(file))) && !isCompiled(file));
}
