import { posix } from 'node:path';
import { programNamed } from './programs.ts';
import { noteUnclear, type Program, subshell } from './scope.ts';
import { execute, ONLY_READS, SCRIPT_NAME } from './scripts.ts';
import { UNKNOWN } from './values.ts';

/** Programs that are given scripts, and do not run them. */
const TAKES_FILES = /^(echo|printf|cat|test|\[|ls|[ef]?grep|chmod|cp|mv|rm|git|sed|wc|which|type|hash|apt.*|apk|brew)$/;
const STARTS_COMMAND = /^((ba)?sh|npm|pnpm|yarn|make|just|node|python3?|\S*\/\S*\.sh|(\.\/)?scripts?\/[\w-]+)( |$)/;

export const runCommand: Program = ([first = '', ...args], scope, tracer) => {
  const name = posix.basename(first);
  const [, variable, value = ''] = /^([a-z_]\w*)=(.*)$/is.exec(first) ?? [];
  if (variable || first === UNKNOWN) {
    // `env A=b ./gate.sh`, or a program that is unknown: any script that is named nearby may be meant.
    const inner = subshell(scope);
    if (variable) inner.variables.set(variable, [value]);
    tracer.command(args, inner);
    if (!variable) noteUnclear(scope.source ?? '', scope, tracer);
    return;
  }
  if (first.includes('/') || SCRIPT_NAME.test(first)) execute({ file: first, args }, scope, tracer);
  // PATH may hold folders of the project.
  const searched = first.includes('/') ? [] : (scope.variables.get('PATH') ?? []).flatMap((all) => all.split(':'));
  for (const dir of searched) if (dir !== UNKNOWN) execute({ file: `${dir}/${first}`, args }, scope, tracer);
  const program = programNamed(name);
  program?.(args, scope, tracer);
  if (program || TAKES_FILES.test(name) || ONLY_READS.test(`${name} `) || scope.functions?.has(name)) return;
  // Any other program may be a wrapper: `retry 3 sh gate.sh`, `script -c "sh gate.sh"`.
  const at = args.findIndex((arg) => STARTS_COMMAND.test(arg));
  if (at >= 0) tracer.command(args.slice(at), scope);
  for (const text of [first, ...args].map((word) => word.replace(/^[\w-]+=/, '')))
    if (text.includes(' ') && STARTS_COMMAND.test(text)) tracer.script(text, scope);
};
