// Guesses from a path whether a file is written by hand, or left by a tool.
import path from 'node:path';
import { foldersOf } from '../git/disk.ts';
import { looksGenerated } from './gate-output.ts';
import { entriesOf } from './ignored.ts';

const CODE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|astro|py|rb|php|go|rs|java|kt|scala|cs|fs|swift|dart|exs?|lua|sh|sql|c|cc|cpp|h|hpp)$/;
const JAVASCRIPT = /\.[cm]?jsx?$/;
const TYPESCRIPT = /\.[cm]?tsx?$/;
const TOOLS_FILE = /generated|\.(?:gen|g|pb|d|min|bundle|local)\.|_pb2|(?:^|\/)(?:\.|_version\.)/;
const TOOLS_FOLDER =
  /(?:^|\/)(?:\.[^/]*|node_modules|venv|scope-packages|__pycache__|Pods|htmlcov|gen|[^/]*\.egg-info|bootstrap\/cache)$/;
/** These are output at the top of a package. Further down, they are as often source. */
const OUTPUT_FOLDER = /^(?:vendor|target|dist|_?build|out|bin|obj|deps|coverage|te?mp|logs?|cache|storage|var)$/;
const MANIFEST =
  /^(?:(?:package|composer|deno)\.json|(?:pyproject|Cargo)\.toml|setup\.py|go\.mod|pom\.xml|build\.gradle.*|CMakeLists\.txt|Makefile|Gemfile|mix\.exs|pubspec\.yaml|.*\.[cf]sproj)$/;

/** `name` is from `top`, the top of the repository. A folder has a closing slash. */
export function mayBeSource(top: string, name: string): boolean {
  const isPackage = (folder: string) =>
    folder === '.' || entriesOf(path.join(top, folder)).some((entry) => MANIFEST.test(entry.name));
  const isTools = (folder: string) =>
    TOOLS_FOLDER.test(folder) || (OUTPUT_FOLDER.test(path.basename(folder)) && isPackage(path.dirname(folder)));
  return !TOOLS_FILE.test(name) && !looksGenerated(name) && !foldersOf(name).some(isTools);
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
