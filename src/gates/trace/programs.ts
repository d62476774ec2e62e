import { leadingOptions, parseArguments } from './arguments.ts';
import { just } from './just.ts';
import { make } from './make.ts';
import { composer, concurrently, denoTask, everyWorkspace, packageManager, runAll } from './packages.ts';
import { locate, moveTo, type Program } from './scope.ts';
import { execute } from './scripts.ts';

const shell: Program = (args, scope, tracer) => {
  const options = leadingOptions(args.filter((arg) => !/^(\+\w|pipefail|errexit|nounset|xtrace)$/.test(arg)));
  const [first, ...rest] = options.rest;
  const flags = args.slice(0, args.indexOf(first ?? '')).filter((arg) => /^-\w+$/.test(arg));
  // `sh -n` only checks the syntax.
  if (!first || flags.some((flag) => flag.includes('n'))) return;
  if (flags.some((flag) => flag.includes('c'))) tracer.script(first, { ...scope });
  else execute({ file: first, args: rest, language: 'shell' }, scope, tracer);
};

const source: Program = ([file = '', ...args], scope, tracer) => {
  // Settings and a virtual environment belong to the machine, not to the gate.
  if (/(^|\/)(\.env[\w.]*|activate)$/.test(file)) return;
  execute({ file, args, language: 'shell', sourced: true }, scope, tracer);
};

/** `inert` lists the options after which no operand is a script to run. */
const interpreter =
  ({ valued = '', inert = '', extensions = [''] }): Program =>
  (args, scope, tracer) => {
    const options = leadingOptions(args, valued);
    const [file, ...rest] = options.rest;
    if (!file || options.has(...inert.split(' '))) return;
    for (const extension of extensions) {
      execute({ file: file + extension, args: rest, language: 'other' }, scope, tracer);
    }
  };

const testRunner =
  (valued: string): Program =>
  (args, scope, tracer) => {
    for (const operand of parseArguments(args, valued).operands) {
      const path = locate(scope, operand.replace(/::.*/, ''));
      if (path && /\.(py|rb|[cm]?[jt]sx?)$/.test(path)) tracer.noteTest(path);
    }
  };

const NODE_OPTIONS =
  '-r --require --import --loader --experimental-loader -C --conditions --env-file --tsconfig -P --project';

const javascript: Program = (args, scope, tracer) => {
  const program = leadingOptions(args, NODE_OPTIONS).has('--test')
    ? testRunner(NODE_OPTIONS)
    : interpreter({ valued: NODE_OPTIONS, inert: '-c --check -e --eval -p --print', extensions: ['', '.js'] });
  program(args, scope, tracer);
};

const node: Program = (args, scope, tracer) => {
  const [script] = leadingOptions(args, '--run').values('--run');
  if (script) tracer.command(['npm', 'run', script], scope);
  else javascript(args, scope, tracer);
};

const python: Program = (args, scope, tracer) => {
  const [module] = leadingOptions(args, '-m -W -X').values('-m');
  if (!module) return interpreter({ valued: '-W -X', inert: '-c' })(args, scope, tracer);
  const rest = args.slice(args.indexOf(module) + 1);
  execute({ file: `${module.replaceAll('.', '/')}.py`, args: rest, language: 'other' }, scope, tracer);
  tracer.command([module, ...rest], scope);
};

/** A program that runs the rest of its arguments as a command, after `skip` operands of its own. */
const wrapper =
  (valued = '', skip = 0): Program =>
  (args, scope, tracer) => {
    const options = leadingOptions(args, valued);
    const here = moveTo(scope, options.values('-C', '--chdir', '--directory')[0]);
    for (const script of options.values('--call')) tracer.script(script, here);
    const words = options.rest.slice(skip);
    const [first = '', ...rest] = words;
    if (/\.py$/.test(first)) execute({ file: first, args: rest, language: 'other' }, here, tracer);
    else tracer.command(words, here);
  };

const subcommands =
  (programs: Record<string, Program>, valued = ''): Program =>
  (args, scope, tracer) => {
    const options = leadingOptions(args, valued);
    const [name = '', ...rest] = options.rest;
    const here = moveTo(scope, options.values('-C', '--directory')[0]);
    if (Object.hasOwn(programs, name)) programs[name]?.(rest, here, tracer);
  };

/** A build tool's wrapper is protected like any script. This adds the file that says what it downloads and runs. */
const launcher =
  (settings: string): Program =>
  (_, scope, tracer) => {
    const path = locate(scope, settings);
    if (path && tracer.read(path) !== undefined) tracer.protect(path);
  };

const inline: Program = (args, scope, tracer) => tracer.script(args.join(' '), { ...scope });

const UV_OPTIONS = '--with --extra --group --python -p --package --project --directory --env-file --from';

const PROGRAMS: [names: RegExp, program: Program][] = [
  [/^(ba|da|z|k|a)?sh$/, shell],
  [/^(source|\.)$/, source],
  [/^node(js)?$/, node],
  [/^(tsx|ts-node|vite-node|jiti|zx)$/, javascript],
  [/^(python[\d.]*|pypy3?)$/, python],
  [/^(ruby|perl|php|lua|Rscript|pwsh)$/, interpreter({ valued: '-I -r', inert: '-c -e -l' })],
  [/^(pytest|unittest|mocha|ava|tape?|rspec)$/, testRunner('-r --require --config --file --ignore --deselect --cov')],
  [/^(npm-run-all2?|run-s|run-p)$/, runAll],
  [/^(concurrently|conc)$/, concurrently],
  [/^(turbo|lerna|nx)$/, everyWorkspace],
  [/^composer$/, composer],
  [/^deno$/, subcommands({ task: denoTask, run: interpreter({ valued: '-c --config' }) })],
  [/^go$/, subcommands({ run: interpreter({}) }, '-C')],
  [/^g?make$/, make],
  [/^just$/, just],
  [/^gradlew$/, launcher('gradle/wrapper/gradle-wrapper.properties')],
  [/^mvnw$/, launcher('.mvn/wrapper/maven-wrapper.properties')],
  [/^(eval|cross-env-shell)$/, inline],
  [/^(exec|time|nohup|setsid|stdbuf|cross-env|corepack|xvfb-run|chronic|husky)$/, wrapper()],
  [/^command$/, (args, scope, tracer) => (/^-v$/i.test(args[0] ?? '') ? undefined : wrapper()(args, scope, tracer))],
  [/^(env|sudo)$/, wrapper('-u --unset -C --chdir')],
  [/^(nice|xargs)$/, wrapper('-n -P -I')],
  [/^(npx|pnpx|bunx)$/, wrapper('-p --package --call')],
  [/^(dotenv|env-cmd)$/, wrapper('-e -f -v')],
  [/^(c8|nyc)$/, wrapper('-r --reporter --include --exclude --lines --branches --functions --statements')],
  [/^(g?timeout|flock)$/, wrapper('-k --kill-after -s --signal -w', 1)],
  [/^(uv|poetry|pipenv|pdm|hatch|rye|pixi|coverage)$/, subcommands({ run: wrapper(UV_OPTIONS) }, '-C --directory')],
  [/^bundle$/, subcommands({ exec: wrapper() })],
];

export function programNamed(name: string): Program | undefined {
  if (/^(npm|pnpm|yarn|bun)$/.test(name)) return packageManager(name);
  return PROGRAMS.find(([names]) => names.test(name))?.[1];
}
