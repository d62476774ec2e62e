// What "generated" means. A name is only a hint, so it takes no file out of a story's work, but for a tool's folder.

const FOLDERS = {
  /** Only a tool ever writes there: dependencies and caches. */
  tool: [
    ...['node_modules', '__pycache__', 'site-packages', 'venv', '.venv', '.tox', '.gradle', '.turbo', 'Pods'],
    ...['.pytest_cache', '.mypy_cache', '.ruff_cache', '.nyc_output'],
    ...['.pnpm-store', '.npm', '.terraform', '.terragrunt-cache', '.dart_tool', '.pub-cache', '.stack-work', '.nox'],
    ...['__pypackages__', '.eggs', '.pixi', '.direnv', '.ipynb_checkpoints', '.parcel-cache', '.svelte-kit'],
    ...['.zig-cache', 'dist-newstyle', 'elm-stuff', 'bower_components', '.specstory', '.crush'],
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

/** What tools keep beside files that projects do commit, such as `.yarn/patches/` and `.claude/skills/`. */
const TOOL_STATE = [
  String.raw`\.yarn/(?:(?:cache|unplugged|berry)/|install-state\.gz$|build-state\.yml$)`,
  String.raw`(?:\.cargo/(?:registry|git)|vendor/bundle|\.m2/repository|\.nuget/packages|\.bun/install|pkg/mod/cache)/`,
  String.raw`\.(?:claude|codex|gemini|opencode|copilot|cursor|kiro|pi)/(?:sessions|session-state|projects|todos|shell-snapshots|statsig|worktrees|tmp|logs?)/`,
  String.raw`\.claude/settings\.local\.json$|\.(?:claude|codex)/history\.jsonl$`,
  String.raw`\.aider\.(?:tags\.cache\.v\d+/|(?:chat|input|llm)\.history(?:\.md)?$)`,
];
const TOOL_PATH = new RegExp(`^(?:[^/]+/)*?(?:${TOOL_STATE.join('|')})`);
/** Files by which tools mark a folder as theirs, whatever it is called. */
const TOOL_MARKS = ['CACHEDIR.TAG', 'pyvenv.cfg', 'conda-meta', 'CMakeCache.txt'];
/** Tests of tools keep the likes of `node_modules` as data, which is written like any other file. */
export function toolFolderOf(path: string): string | undefined {
  const folder = folderOf(path, 'tool');
  return folder && !FIXTURES.test(folder) ? folder : undefined;
}

/** The tool's own folder that `path` is in, known by its name or by a mark, or else the tool's own file. */
export function toolPathOf(path: string, exists: (path: string) => boolean): string | undefined {
  const folders = Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1));
  // CMake also marks a folder of source, where it builds in place.
  const isMarked = (folder: string) => TOOL_MARKS.some((mark) => exists(folder + mark));
  const marked = folders.find((folder) => isMarked(folder) && !exists(`${folder}CMakeLists.txt`));
  const places = [marked, folderOf(path, 'tool'), TOOL_PATH.exec(path)?.[0]].flatMap((place) => place ?? []);
  return places.sort((a, b) => a.length - b.length).find((place) => !FIXTURES.test(place));
}

export const mayBeCoreDump = (path: string): boolean =>
  /(?:^|\/)(?:vg)?core(?:[.-][^/]*)?$|\.core$/.test(path) && !FIXTURES.test(path);

/** By a file's first 18 bytes: ELF in either byte order, or Mach-O, with 4 as its type. */
export function isCoreDump(start: Uint8Array): boolean {
  const hex = Array.from(start, (byte) => byte.toString(16).padStart(2, '0')).join('');
  return /^(?:7f454c46.{24}(?:0400|0004)|c[ef]faedfe.{16}04000000)/.test(hex);
}

export const hasGeneratedName = (path: string): boolean => FILE.test(path);

/** Beyond doubt, so that no check needs to read it. */
export const isGeneratedCode = (path: string): boolean =>
  /(?:^|\/)_*generated_*\/|[._](?:generated|gen|g|pb|d|min|bundle)\.\w+$|_pb2(?:_grpc)?\.py$|(?:^|\/)_version\.py$/.test(
    path,
  );

export const looksGenerated = (path: string): boolean =>
  hasGeneratedName(path) || folderOf(path, 'tool', 'vendored', 'output') !== undefined;

/** What is rewritten all the time, and that no gate relies on: logs, caches, test reports and editors' own files. */
const PASSING =
  /\.(?:log|pyc|prof|pid|sw[a-p]|tsbuildinfo|DS_Store)$|(?:^|\/)(?:logs?|\.idea|\.vscode|__pycache__|\.?\w*[-_.]?cache|\.turbo|\.ralph\/reports|\.nyc_output|htmlcov|\.?coverage[^/]*|junit[^/]*|test-results|playwright-report)(?:\/|$)/;

/** `logs` and `cache` are also names for source. */
const SOURCE =
  /^(?!(?:.*\/)?(?:\.[^/]*|coverage|htmlcov|playwright-report)\/).*\.(?:[cm]?[jt]sx?|py|rb|go|rs|java|kt|cs|vue|svelte)$/;

/** What a compiler or a linker writes. */
export const isObjectFile = (path: string): boolean => /\.(?:l?[oa]|so(?:\.\d+)*|dylib|class)$/.test(path);

export const isLogOrCache = (path: string): boolean => PASSING.test(path) && !SOURCE.test(path);

/** It is named like a log or a cache, yet stands among source or tests, or is an empty folder for logs. */
export const mayBeNeeded = (path: string): boolean =>
  /(?:^|\/)(?:src|tests?|spec|_*fixtures?_*|testdata)\/(?:[^/]+\/)*?(?:cache\/|logs?\/|[^/]+\.log$)|(?:^|\/)logs?\/$/.test(
    path,
  );

const MANIFEST =
  /^(?:(?:package|composer|deno)\.json|(?:pyproject|Cargo)\.toml|setup\.py|go\.mod|pom\.xml|build\.gradle.*|CMakeLists\.txt|Makefile|Gemfile|mix\.exs|pubspec\.yaml|.*\.[cf]sproj)$/;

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
