// The direct dependencies that each kind of manifest declares.
import { isObject } from '../../core/objects.ts';
import { objectAt, parseObject, stringsOf } from '../../gates/json.ts';
import type { Language } from '../syntax/languages.ts';
import { parse, type Syntax } from '../syntax/parse.ts';

export interface Dependency {
  name: string;
  version?: string;
  /** Where it comes from, if not from the registry under its own name. */
  source?: string;
}

/** Throws where the text does not parse. */
type Reader = (text: string) => Dependency[] | Promise<Dependency[]>;

/** The project's own packages. */
const LOCAL = /^(?:workspace|file|link|portal):|^\.{0,2}\/|^\.$/;

/** The values at a path of keys, in which `*` is any key. */
const valuesAt = (value: unknown, [key, ...rest]: string[]): unknown[] => {
  if (key === undefined) return [value];
  const inner = isObject(value) ? (key === '*' ? Object.values(value) : [value[key]]) : [];
  return inner.flatMap((one) => valuesAt(one, rest));
};

function fromEntry([name, spec]: [string, unknown]): Dependency[] {
  if (Array.isArray(spec)) return spec.flatMap((one) => fromEntry([name, one]));
  if (isObject(spec)) {
    if (spec.path !== undefined || spec.workspace === true || spec.sdk !== undefined) return [];
    const [source] = stringsOf([spec.git, objectAt(spec, 'git').url, spec.url, spec.package, spec.module]);
    return [{ name, version: stringsOf(spec.version)[0], source }];
  }
  const version = String(spec ?? '');
  if (LOCAL.test(version)) return [];
  const isAddress = /[:/]/.test(version) && !version.startsWith('catalog:');
  return [
    { name, version, source: isAddress ? version.replace(/#.*|(?<=[^:])@[^/@]*$|(?<=:.*):[^:/]*$/, '') : undefined },
  ];
}

/** Of tables from names to versions. */
const inTables = (data: unknown, ...paths: string[]): Dependency[] =>
  paths.flatMap((path) => valuesAt(data, path.split('.')).filter(isObject).flatMap(Object.entries).flatMap(fromEntry));

/** One of Python's requirements, such as `requests[socks]>=2; python_version<"4"`. */
function fromRequirement(requirement: string): Dependency[] {
  const line = requirement
    .replace(/(?:^|\s)#.*/, '')
    .replace(/^\s*(?:-e|--editable)[\s=]+/, '')
    .trim();
  if (line === '' || /^[-.]/.test(line) || LOCAL.test(line)) return [];
  const address = /(?:^|@\s*)([\w+]+:\/\/\S+)/.exec(line)?.[1];
  const [, name = '', version] = /^([\w.-]*)\s*(?:\[[^\]]*\])?\s*(.*?)\s*(?:;|\s--|$)/.exec(line) ?? [];
  if (!address) return [{ name, version }];
  const source = address.replace(/#.*/, '').replace(/@[^/@]*$/, '');
  return [{ name: line.startsWith(address) ? (/egg=([\w.-]+)/.exec(address)?.[1] ?? 'a package') : name, source }];
}

const inLists = (data: unknown, ...paths: string[]): Dependency[] =>
  paths.flatMap((path) => valuesAt(data, path.split('.')).flatMap(stringsOf).flatMap(fromRequirement));

function json(text: string) {
  const data = parseObject(text);
  if (!data) throw new SyntaxError('not JSON');
  return data;
}
const toml = async (text: string) => (await import('smol-toml')).parse(text);
const yaml = async (text: string): Promise<unknown> => (await import('yaml')).parse(text);

async function pyproject(text: string) {
  const data = await toml(text);
  const lists = [
    'project.dependencies',
    'project.optional-dependencies.*',
    'dependency-groups.*',
    'build-system.requires',
  ];
  const ofTools = ['uv.dev-dependencies', 'pdm.dev-dependencies.*', 'hatch.envs.*.dependencies'];
  const tables = ['dependencies', 'dev-dependencies', 'group.*.dependencies'].map((path) => `tool.poetry.${path}`);
  return [
    ...inLists(data, ...lists, ...ofTools.map((path) => `tool.${path}`)),
    ...inTables(data, ...tables, 'tool.uv.sources').filter(({ name }) => name !== 'python'),
  ];
}

async function cargo(text: string) {
  const tables = ['dependencies', 'dev-dependencies', 'build-dependencies'];
  const ofTargets = tables.map((table) => `target.*.${table}`);
  return inTables(await toml(text), ...tables, ...ofTargets, 'workspace.dependencies', 'patch.*');
}

/** Its grammar is one directive a line, or a block of them in brackets. */
function goMod(text: string): Dependency[] {
  let block: string | undefined;
  return text.split('\n').flatMap((line): Dependency[] => {
    const [code = '', comment = ''] = line.split('//');
    const words: string[] = code.match(/[()]|[^\s()"]+/g) ?? [];
    if (words[1] === '(' || words[0] === ')') block = words.includes(')') ? undefined : words[0];
    const [verb, name, version] = block ? [block, ...words] : words;
    if (!name || words.includes('(') || /^\s*indirect\b/.test(comment)) return [];
    const source = words[words.indexOf('=>') + 1] ?? '';
    if (verb === 'replace') return LOCAL.test(source) ? [] : [{ name, source }];
    return verb === 'require' ? [{ name, version }] : [];
  });
}

const descendants = (node: Syntax): Syntax[] => [node, ...node.children.flatMap(descendants)];

/** For manifests that are programs. */
async function syntaxOf(language: Language, text: string) {
  const [root] = await parse(language, [text]);
  if (!root) throw new SyntaxError(`not ${language}`);
  const textOf = (node?: Syntax) => (node ? text.slice(node.start, node.end) : '');
  const part = (node: Syntax, name: string) => node.children.find(({ field }) => field === name);
  const strings = (nodes: readonly Syntax[]) => nodes.filter(({ type }) => type === 'string_content').map(textOf);
  return { nodes: descendants(root), textOf, part, strings };
}

async function gems(text: string) {
  const { nodes, textOf, part, strings } = await syntaxOf('ruby', text);
  return nodes.flatMap((node): Dependency[] => {
    if (node.type !== 'call' || !/^(?:gem|pod|add_\w*dependency)$/.test(textOf(part(node, 'method')))) return [];
    const given = part(node, 'arguments')?.children ?? [];
    const option = (keys: RegExp) => given.find((one) => one.type === 'pair' && keys.test(textOf(part(one, 'key'))));
    const [name, ...versions] = strings(given.flatMap((one) => (one.type === 'string' ? one.children : [])));
    const place = option(/^:?(?:git|github|source)$/);
    const source = place && strings(descendants(place)).at(-1);
    return name && !option(/^:?path$/) ? [{ name, version: versions.join(' '), source }] : [];
  });
}

async function setupPy(text: string) {
  const { nodes, textOf, part, strings } = await syntaxOf('python', text);
  const lists = nodes
    .filter((node) => /_requires?$/i.test(textOf(part(node, 'name') ?? part(node, 'left'))))
    .flatMap(descendants)
    .filter(({ type }) => type === 'list');
  return strings(lists.flatMap(descendants)).flatMap(fromRequirement);
}

/** Maven's and NuGet's. */
async function xml(text: string) {
  // In the bundle, a CommonJS module that is loaded late has only a default export.
  const parser = new (await import('saxes')).default.SaxesParser();
  const found: Dependency[] = [];
  const open: { text: string; children: Record<string, string> }[] = [];
  parser.on('opentag', () => void open.push({ text: '', children: {} }));
  parser.on('text', (words) => void Object.assign(open.at(-1) ?? {}, { text: words.trim() }));
  parser.on('closetag', ({ name, attributes }) => {
    const { text: words = '', children = {} } = open.pop() ?? {};
    const { groupId, artifactId, version, Include, Version } = { ...children, ...attributes } as Record<
      string,
      string | undefined
    >;
    Object.assign(open.at(-1)?.children ?? {}, { [name]: words });
    if (/^(?:dependency|plugin)$/.test(name) && artifactId)
      found.push({ name: [groupId, artifactId].filter(Boolean).join(':'), version });
    if (/^Package(?:Reference|Version)$/.test(name) && Include) found.push({ name: Include, version: Version });
  });
  parser.write(text).close();
  return found;
}

const NPM = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];

const READERS: [file: RegExp, Reader][] = [
  [/\/package\.json$/, (text) => inTables(json(text), ...NPM)],
  [/\/deno\.jsonc?$/, (text) => inTables(json(text), 'imports')],
  // A name without a vendor is PHP itself, or one of its extensions.
  [
    /\/composer\.json$/,
    (text) => inTables(json(text), 'require', 'require-dev').filter(({ name }) => name.includes('/')),
  ],
  [/\/pyproject\.toml$/, pyproject],
  [/\/Pipfile$/, async (text) => inTables(await toml(text), 'packages', 'dev-packages')],
  [/\/setup\.py$/, setupPy],
  [
    /\/(?:(?:[\w-]+[-_.])?requirements(?:[-_.][\w.-]+)?|requirements\/[\w.-]+)\.(?:txt|in)$/,
    (text) =>
      text
        .replace(/\\\r?\n/g, ' ')
        .split(/\r?\n/)
        .flatMap(fromRequirement),
  ],
  [/\/go\.mod$/, goMod],
  [/\/Cargo\.toml$/, cargo],
  [/\/(?:Gemfile|gems\.rb|Podfile)$|\.gemspec$/, gems],
  [/\/(?:pom\.xml|Directory\.(?:Packages|Build)\.props)$|\.(?:cs|fs|vb)proj$/, xml],
  [/\.versions\.toml$/, async (text) => inTables(await toml(text), 'libraries')],
  [/\/pubspec\.yaml$/, async (text) => inTables(await yaml(text), 'dependencies', 'dev_dependencies')],
];

export const readerOf = (path: string): Reader | undefined => READERS.find(([file]) => file.test(`/${path}`))?.[1];
