import { posix } from 'node:path';
import type { GateFile } from '../../core/gate.ts';
import { programNamed } from './programs.ts';
import { expand, moveTo, type Scope, scopeAt, type Tracer } from './scope.ts';
import { execute, OUTPUT_IS_CHECKED } from './scripts.ts';
import { parseShell, type Step } from './shell.ts';

const PREFIXES = new Set('if then elif else while until do ! { export local readonly declare'.split(' '));
const ASSIGNMENT = /^([a-z_]\w*)=(.*)$/is;
/** These end a script that calls itself with ever new arguments. */
const MAX_DEPTH = 40;
const MAX_CHARACTERS = 1_000_000;

/** The program of a step that reads the output of the one before it. */
const readerOf = (step: Step | undefined): string => (typeof step === 'object' && step.piped && step.words[0]) || '';

function traceScript(text: string, scope: Scope, tracer: Tracer): void {
  const steps = parseShell(text);
  const outerFolders: string[] = [];
  for (const [index, step] of steps.entries()) {
    if (step === '(') outerFolders.push(scope.cwd);
    else if (step === ')') scope.cwd = outerFolders.pop() ?? scope.cwd;
    else {
      const compares = step.words.some((word) => /^(test|\[\[?)$/.test(word));
      const words = step.words.flatMap((word) => {
        const value = expand(word, scope, (script) => {
          if (compares) scope.variables.set(OUTPUT_IS_CHECKED, '');
          tracer.script(script, { ...scope });
        });
        return /^\$\{?[\w@*]+\}?$/.test(word) ? value.split(' ') : value;
      });
      const reader = readerOf(steps[index + 1]);
      if (/^([ef]?grep|diff|cmp|jq)$/.test(reader)) scope.variables.set(OUTPUT_IS_CHECKED, '');
      if (words[0] === 'cat' && /^(ba)?sh$/.test(reader)) words[0] = reader;
      tracer.command(words, scope);
      scope.variables.delete(OUTPUT_IS_CHECKED);
    }
  }
}

function traceCommand([first, ...args]: string[], scope: Scope, tracer: Tracer): void {
  if (!first) return;
  const [, variable, value = ''] = ASSIGNMENT.exec(first) ?? [];
  if (variable) scope.variables.set(variable, value);
  if (variable || PREFIXES.has(first)) tracer.command(args, scope);
  else if (first === 'for') scope.variables.set(args[0] ?? '', args.slice(2).join(' '));
  else if (first === 'cd' || first === 'pushd' || first === 'popd') {
    const target = first === 'popd' || args.at(-1) === '-' ? scope.variables.get('OLDPWD') : args.at(-1);
    scope.variables.set('OLDPWD', scope.cwd);
    scope.cwd = moveTo(scope, target).cwd;
  } else {
    if (first.includes('/')) execute({ file: first, args }, scope, tracer);
    programNamed(posix.basename(first))?.(args, scope, tracer);
  }
}

type Read = (path: string) => string | undefined;
type List = (dir: string) => string[];

/**
 * What a gate is: the scripts that it executes, and the package scripts, tasks, targets and recipes that it reaches.
 * Nothing is run. `read` and `list` take paths from the project's root, which is `.`.
 */
export const traceGate = (command: string, read: Read, list?: List): GateFile[] => trace(command, read, list).files;

/** The files that a gate hands to a test runner, as globs. They are tests, whatever they are called. */
export const testsNamedBy = (command: string, read: Read, list?: List): string[] => trace(command, read, list).tests;

function trace(command: string, read: Read, list: List = () => []): { files: GateFile[]; tests: string[] } {
  const tests = new Set<string>();
  const found = new Map<string, string[] | undefined>();
  const visited = new Set<string>();
  let depth = 0;
  let characters = 0;
  const tracer: Tracer = {
    read: (path) => orElse(() => read(path), undefined),
    list: (dir) => orElse(() => list(dir), []),
    protect(path, parts) {
      const known = found.has(path) ? found.get(path) : [];
      found.set(path, known && parts && [...new Set([...known, ...parts])]);
    },
    noteTest: (path) => tests.add(path),
    firstVisit: (...key) => visited.size < visited.add(key.join('\0')).size,
    script: (text, scope) => traceScript(text, scope, tracer),
    command(words, scope) {
      characters += words.join(' ').length + 10;
      if (depth >= MAX_DEPTH || characters > MAX_CHARACTERS) return;
      depth++;
      traceCommand(words, scope, tracer);
      depth--;
    },
  };
  tracer.script(command, scopeAt('.'));
  return { files: [...found].map(([path, parts]) => (parts ? { path, parts } : { path })), tests: [...tests] };
}

/** A word of a command may name a folder where a file was expected, or nothing at all. */
function orElse<T>(look: () => T, otherwise: T): T {
  try {
    return look();
  } catch {
    return otherwise;
  }
}
