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
