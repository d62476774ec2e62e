// A justfile is traced as the makefile that does the same. What make cannot say is unknown, and so may be anything.
import { posix } from 'node:path';
import { leadingOptions } from './arguments.ts';
import { type Definition, variable } from './definitions.ts';
import { JUSTFILES, parseJustfile } from './just.ts';
import { INCLUDE } from './make.ts';
import { traceRules } from './make-targets.ts';
import { findUp, foldersOf, inFolder, locate, type Program } from './scope.ts';
import { UNKNOWN } from './values.ts';

const TERM = /'[^']*'|"[^"]*"|`[^`]*`|[\w-]+\(?/g;
const quoted = (text: string) => text.replaceAll('$', '$$$$');

function asReference(expression: string, parameters = ''): string {
  const terms = (expression.match(TERM) ?? []).map((term) => {
    if (/^['"]/.test(term)) return quoted(term.slice(1, -1));
    if (term.startsWith('`')) return `$(shell ${quoted(term.slice(1, -1))})`;
    if (/_dir(ectory)?\($/.test(term)) return variable('CURDIR');
    if (parameters.match(TERM)?.includes(term)) return `$(or ${asReference(parameters)},${UNKNOWN})`;
    return /^(if|else)$|\($/.test(term) ? UNKNOWN : variable(term);
  });
  return terms.length === 1 ? terms.join() : `$(or ${[...terms, UNKNOWN]})`;
}

function asMakefile(text: string, file: string): Definition[] {
  const start = text.includes('working-directory') ? `cd ${UNKNOWN}; ` : '';
  const definitions = parseJustfile(text).map((each) => {
    const { names, value, recipe, assigns, parameters } = each;
    if (names[0] === INCLUDE) return { ...each, value: posix.join(posix.dirname(file), value) };
    if (assigns) return { ...each, value: asReference(value) };
    const lines = (recipe[0]?.startsWith('#!') ? [recipe.join('\n')] : recipe).map((line) =>
      line.split(/\{\{(.*?)\}\}/).map((part, at) => (at % 2 ? asReference(part, parameters) : quoted(part))),
    );
    return { ...each, value: value.replace(/[()]/g, ' '), recipe: lines.map((parts) => start + parts.join('')) };
  });
  // An alias or a module is a rule too, but never the first.
  return [...definitions, ...definitions.flatMap((each) => (each.isAlias ? { ...each, isRule: true } : []))];
}

export const just: Program = (args, outer, tracer) => {
  const options = leadingOptions(args, '-f --justfile -d --working-directory');
  const [file] = options.values('-f', '--justfile');
  const words = options.rest.flatMap((word) => word.split('::'));
  for (const scope of foldersOf(outer, tracer)) {
    const path = file ? locate(scope, file) : findUp(tracer, scope, JUSTFILES);
    if (path) traceRules([posix.basename(path)], words, asMakefile, inFolder(scope, posix.dirname(path)), tracer);
  }
};
