// What "generated" means. A name is only a hint, so it takes no file out of a story's work, but for a tool's folder.

const FOLDERS = {
  /** Only a tool ever writes there: dependencies and caches. */
  tool: [
    ...['node_modules', '__pycache__', 'site-packages', 'venv', '.venv', '.tox', '.gradle', '.turbo', 'Pods'],
    ...['.pytest_cache', '.mypy_cache', '.ruff_cache', '.nyc_output'],
  ],
  /** Other people's code, which some projects commit. */
  vendored: ['vendor', 'deps'],
  /** What builds and test runs write. Far from the top of a package, such a name is as often that of source. */
  output: [
    ...['target', 'dist', 'build', '_build', 'out', 'bin', 'obj', 'gen', '.next', '.cache'],
    ...['coverage', 'htmlcov', 'test-results', 'playwright-report', 'tmp', 'temp', 'log', 'logs'],
  ],
  /** What a running application writes. It is no source, but it may be the user's only copy. */
  data: ['storage', 'var', 'cache'],
};

export type FolderKind = keyof typeof FOLDERS;

const KINDS = new Map(
  Object.entries(FOLDERS).flatMap(([kind, names]) => names.map((name) => [name, kind as FolderKind] as const)),
);

/** Names that tools give their files: reports, logs, compiled and generated code. */
const FILE =
  /(?:^|\/)(?:\.coverage|\.\w*cache|_version\.\w+|[^/]*(?:coverage|junit|lcov|report|results?)[^/]*\.(?:xml|json|txt|html|info|tap))$|\.(?:log|out|prof|o|pyc|tsbuildinfo)$|generated|\.(?:gen|g|pb|d|min|bundle)\.|_pb2/i;

export const TOOL_FOLDERS: readonly string[] = FOLDERS.tool;

export const kindOfFolder = (name: string): FolderKind | undefined =>
  name.endsWith('.egg-info') ? 'tool' : KINDS.get(name);

/** The outermost folder on `path` that is of one of these kinds, with a closing slash. */
export function folderOf(path: string, ...kinds: FolderKind[]): string | undefined {
  const folders = path.split('/').slice(0, -1);
  const index = folders.findIndex((name) => kinds.some((kind) => kind === kindOfFolder(name)));
  return index < 0 ? undefined : `${folders.slice(0, index + 1).join('/')}/`;
}

const FIXTURES = /(?:^|\/)(?:_*fixtures?_*|testdata)\//;

/** Other people's code, or a tool's cache. `deps` is as often a folder of the project's own. */
export const isInstalled = (path: string): boolean =>
  folderOf(path, 'tool') !== undefined || /(?:^|\/)vendor\//.test(path);

/** Not the project's own code: data that its tests read, or what is installed. */
export const isSample = (path: string): boolean => FIXTURES.test(path) || isInstalled(path);

/** Tests of tools keep the likes of `node_modules` as data, which is written like any other file. */
export function toolFolderOf(path: string): string | undefined {
  const folder = folderOf(path, 'tool');
  return folder && !FIXTURES.test(folder) ? folder : undefined;
}

export const hasGeneratedName = (path: string): boolean => FILE.test(path);

export const looksGenerated = (path: string): boolean =>
  hasGeneratedName(path) || folderOf(path, 'tool', 'vendored', 'output') !== undefined;

/** What is rewritten all the time, and that no gate relies on: logs, caches, test reports and editors' own files. */
const PASSING =
  /\.(?:log|pyc|prof|pid|sw[a-p]|tsbuildinfo|DS_Store)$|(?:^|\/)(?:logs?|\.idea|\.vscode|__pycache__|\.?\w*[-_.]?cache|\.turbo|\.nyc_output|htmlcov|\.?coverage[^/]*|junit[^/]*|test-results|playwright-report)(?:\/|$)/;

/** `logs` and `cache` are also names for source. */
const SOURCE =
  /^(?!(?:.*\/)?(?:\.[^/]*|coverage|htmlcov|playwright-report)\/).*\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|vue|svelte)$/;

export const isLogOrCache = (path: string): boolean => PASSING.test(path) && !SOURCE.test(path);

const MANIFEST =
  /^(?:(?:package|composer|deno)\.json|(?:pyproject|Cargo)\.toml|setup\.py|go\.mod|pom\.xml|build\.gradle.*|CMakeLists\.txt|Makefile|Gemfile|mix\.exs|pubspec\.yaml|.*\.[cf]sproj)$/;
/** Files by which tools mark a folder as theirs, whatever it is called. */
const TOOL_MARKS = ['CACHEDIR.TAG', 'pyvenv.cfg', 'conda-meta', 'CMakeCache.txt'];

/** Whether a folder holds dependencies or build output. `list` gives the names in a folder, where `''` is the top. */
export function isInstalledOrBuilt(folder: string, list: (folder: string) => string[]): boolean {
  const cut = folder.lastIndexOf('/');
  const [parent, name] = [folder.slice(0, Math.max(cut, 0)), folder.slice(cut + 1)];
  const kind = kindOfFolder(name);
  if (kind === 'tool' || list(folder).some((entry) => TOOL_MARKS.includes(entry))) return true;
  // People put files of their own into a folder for temporary ones.
  if (!kind || kind === 'data' || /^(?:te?mp|logs?)$/.test(name)) return false;
  return parent === '' || list(parent).some((entry) => MANIFEST.test(entry));
}
