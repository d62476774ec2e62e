import { leadingOptions, parseArguments } from './arguments.ts';
import { just } from './just-recipes.ts';
import { make } from './make-targets.ts';
import { everyWorkspace, packageManager, scriptRunner } from './packages.ts';
import { find, xargs } from './repeaters.ts';
import { locate, moveTo, noteUnclear, type Program, subshell } from './scope.ts';
import { execute } from './scripts.ts';
import { SEPARATOR, UNKNOWN } from './values.ts';

const isInput = (file: string | undefined) => !file || /^(-|\/dev\/stdin)$/.test(file);

const shell: Program = (args, outer, tracer) => {
  const options = leadingOptions(
    args.filter((arg, at) => !/^\+\w+$/.test(arg) && !/^[-+]\w*[oO]$/.test(args[at - 1] ?? '')),
    '--rcfile',
  );
  const [first = '', ...rest] = options.rest;
  const flags = args
    .slice(0, first ? args.indexOf(first) : undefined)
    .filter((arg) => /^-\w+$/.test(arg))
    .join('');
  const scope = subshell(outer);
  // `sh -n` only checks the syntax.
  if (flags.includes('n')) return;
  const startUp = scope.variables.get('BASH_ENV') ?? [];
  scope.variables.set('BASH_ENV', ['']);
  for (const file of startUp.filter(Boolean)) source([file], scope, tracer);
  if (flags.includes('c')) {
    scope.variables.set('0', [rest[0] ?? 'sh']).set('@', [rest.slice(1).join(SEPARATOR)]);
    tracer.script(first, scope);
  } else if (flags.includes('s') || isInput(first)) {
    scope.variables.set('@', [(flags.includes('s') ? options.rest : rest).join(SEPARATOR)]);
    for (const text of scope.input ?? []) tracer.script(text, { ...scope, input: undefined });
  } else execute({ file: first, args: rest, language: 'shell' }, scope, tracer);
  // The unknown word may be options.
  if (first === UNKNOWN && rest.length > 0) shell(rest, outer, tracer);
};

const source: Program = ([file = '', ...args], scope, tracer) => {
  if (isInput(file)) for (const text of scope.input ?? []) tracer.script(text, { ...scope, input: undefined }, true);
  // Settings and a virtual environment belong to the machine, not to the gate.
  if (/(^|\/)(\.env[\w.]*|activate)$/.test(file)) return;
  execute({ file, args, language: 'shell', sourced: true }, scope, tracer);
};

/** `inert` lists the options after which no operand is a script to run, and `code` those that name other code. */
const interpreter =
  ({ valued = '', inert = '', code = '', extensions = [''] }): Program =>
  (args, scope, tracer) => {
    const options = leadingOptions(args, valued);
    const [file, ...rest] = options.rest;
    if (isInput(file)) for (const text of scope.input ?? []) noteUnclear(text, scope, tracer);
    if (options.has(...code.split(' '))) noteUnclear(args.join(' '), scope, tracer);
    if (!file || options.has(...inert.split(' '))) return;
    if (file === UNKNOWN && rest.length > 0) interpreter({ valued, inert, code, extensions })(rest, scope, tracer);
    for (const extension of extensions) {
      execute({ file: file + extension, args: rest, language: 'other' }, scope, tracer);
    }
  };

const testRunner =
  (valued: string): Program =>
  (args, scope, tracer) => {
    for (const operand of parseArguments(args, valued).operands) {
      const path = locate(scope, operand.replace(/::.*/, ''));
      if (path && /\.(py|rb|[cm]?[jt]sx?)$/.test(path))
        tracer.tests.add(path.replace(/\uE000(?=\/)/g, '**').replaceAll(UNKNOWN, '*'));
    }
  };

const NODE_OPTIONS =
  '-r --require --import --loader --experimental-loader -C --conditions --env-file --tsconfig -P --project';

const runJavascript = interpreter({
  valued: NODE_OPTIONS,
  inert: '-c --check -e --eval -p --print',
  code: '-e --eval -r --require --import',
  extensions: ['', '.js', '/index.js'],
});

const node: Program = (args, scope, tracer) => {
  const options = leadingOptions(args, `${NODE_OPTIONS} --run`);
  if (options.has('--run')) tracer.command(['npm', 'run', ...options.values('--run')], scope);
  else (options.has('--test') ? testRunner(NODE_OPTIONS) : runJavascript)(args, scope, tracer);
};

const python: Program = (args, scope, tracer) => {
  const [module] = leadingOptions(args, '-m -W -X').values('-m');
  if (!module) return interpreter({ valued: '-W -X', inert: '-c', code: '-c' })(args, scope, tracer);
  const rest = args.slice(args.indexOf(module) + 1);
  for (const end of ['.py', '/__main__.py'])
    execute({ file: module.replaceAll('.', '/') + end, args: rest, language: 'other' }, scope, tracer);
  // Python looks in the working folder first, so a file there takes the place of a runner.
  for (const end of /^(pytest|unittest|mypy|ruff|flake8)$/.test(module) ? ['.py', '/__main__.py', '/__init__.py'] : [])
    launcher(module + end)(args, scope, tracer);
  tracer.command([module, ...rest], scope);
};

/** A program that runs the rest of its arguments as a command, after `skip` operands of its own. */
const wrapper =
  (valued = '', skip = 0): Program =>
  (args, scope, tracer) => {
    const options = leadingOptions(args, valued);
    const here = moveTo(scope, options.values('-C', '--chdir', '--directory')[0]);
    tracer.command(options.rest.slice(skip), here);
  };

const subcommands =
  (programs: Record<string, Program>, valued = ''): Program =>
  (args, scope, tracer) => {
    const options = leadingOptions(args, valued);
    const [name = '', ...rest] = options.rest;
    const here = moveTo(scope, options.values('-C', '--directory')[0]);
    if (Object.hasOwn(programs, name)) programs[name]?.(rest, here, tracer);
  };

/** Protects a file that decides what a program runs, such as the download of a build tool's wrapper. */
const launcher =
  (settings: string): Program =>
  (_, scope, tracer) => {
    const path = locate(scope, settings);
    if (path && tracer.read(path) !== undefined) tracer.protect(path);
  };

/** A program that takes its script after `-f`. */
const scripted: Program = (args, scope, tracer) => {
  for (const file of parseArguments(args, '-f --file --from-file').values('-f', '--file', '--from-file'))
    launcher(file)(args, scope, tracer);
};

const UV_OPTIONS = '--with --extra --group --python -p --package --project --directory --env-file --from';

const PROGRAMS: [names: RegExp, program: Program][] = [
  [/^(ba|da|z|k|a)?sh$/, shell],
  [/^(source|\.)$/, source],
  [/^(node(js)?|tsx|ts-node|vite-node|jiti|zx)$/, node],
  [/^(python[\d.]*|pypy3?)$/, python],
  [/^(ruby|perl|php|lua|Rscript|pwsh)$/, interpreter({ valued: '-I -r', inert: '-c -e -l' })],
  [/^(pytest|unittest|mocha|ava|tape?|rspec)$/, testRunner('-r --require --config --file --ignore --deselect --cov')],
  [/^(npm-run-all2?|run-s|run-p|concurrently|conc|start-(server-and-)?test)$/, scriptRunner('package.json')],
  [/^(turbo|lerna|nx)$/, everyWorkspace],
  [/^composer$/, scriptRunner('composer.json')],
  [
    /^deno$/,
    subcommands({
      task: scriptRunner('deno.json', 'deno.jsonc', 'package.json'),
      run: interpreter({ valued: '-c --config' }),
    }),
  ],
  [/^go$/, subcommands({ run: interpreter({ extensions: ['', '/*.go'] }) }, '-C')],
  [/^([gmn]?awk|g?sed|jq)$/, scripted],
  [/^g?make$/, make],
  [/^just$/, just],
  [/^gradlew$/, launcher('gradle/wrapper/gradle-wrapper.properties')],
  [/^mvnw$/, launcher('.mvn/wrapper/maven-wrapper.properties')],
  [/^(eval|cross-env-shell)$/, (args, scope, tracer) => tracer.script(args.join(' '), scope, true)],
  [/^trap$/, (args, scope, tracer) => tracer.script(leadingOptions(args).rest[0] ?? '', scope)],
  [/^(xargs|parallel)$/, xargs],
  [/^find$/, find],
  [/^run-parts$/, (args, scope, tracer) => execute({ file: `${args.at(-1)}/*`, args: [] }, scope, tracer)],
  [/^(exec|builtin|busybox|time|nohup|setsid|stdbuf|cross-env|corepack|xvfb-run|chronic|husky)$/, wrapper()],
  [/^command$/, (args, scope, tracer) => (/^-v$/i.test(args[0] ?? '') ? undefined : wrapper()(args, scope, tracer))],
  [/^(env|sudo)$/, wrapper('-u --unset -C --chdir')],
  [/^(io)?nice$/, wrapper('-n -c')],
  [/^(npx|pnpx|bunx)$/, wrapper('-p --package')],
  [/^(dotenv|env-cmd)$/, wrapper('-e -f -v')],
  [/^(c8|nyc)$/, wrapper('-r --reporter --include --exclude --lines --branches --functions --statements')],
  [/^(g?timeout|flock)$/, wrapper('-k --kill-after -s --signal -w', 1)],
  [/^(uv|poetry|pipenv|pdm|hatch|rye|pixi|coverage)$/, subcommands({ run: wrapper(UV_OPTIONS) }, '-C --directory')],
  [/^bundle$/, subcommands({ exec: wrapper() })],
];

export const programNamed = (name: string): Program | undefined =>
  /^(npm|pnpm|yarn|bun)$/.test(name) ? packageManager(name) : PROGRAMS.find(([names]) => names.test(name))?.[1];
