import type { Source } from './source.ts';
import type { Statement } from './statements.ts';
import { codeOf, isLiteral } from './tokens.ts';

export interface Values {
  /** With the constants that it reads in the place of their names. */
  tokens: string[];
  /** With every variable that it reads in the place of its name. */
  spelledOut: string[];
}

export interface Variable {
  statement: Statement;
  /** Absent for a value that is too long to repeat. */
  value?: Values;
  isConstant?: boolean;
  /** The variables that it is made from. */
  inputs: Variable[];
  /** Later statements that start with its name, and so may change it. */
  changes: Statement[];
}

/** Follows the name of a function that the test file itself defines. */
export const LOCAL = '<local>';
const MAX_FILLED_IN = 80;
const CALLS = /[\w\]] \( |\bawait\b|=>|\{\}/;

/** The variables that are known at each point of a walk through a file. */
export function scopeOf(source: Source) {
  const known = new Map<string, Variable | undefined>();
  const hidden: [string, Variable | undefined][] = [];
  /** The variables whose rows are cases. */
  const tables = new Set<Variable>();
  /** A string counts too: Java names the method that provides the cases. */
  const readBy = (tokens: string[]) =>
    tokens.flatMap((token) => known.get(token[0] === '"' ? token.slice(1) : token) ?? []);

  function fillIn(written: string[]): Values {
    if (!written.some((token) => known.get(token))) return { tokens: written, spelledOut: written };
    const variables = written.map((token, at) => {
      const isMember = written[at - 1] === '.' && !/^(self|this)$/.test(written[at - 2] ?? '');
      return isMember || /^(:?=|:)$/.test(written[at + 1] ?? '') ? undefined : known.get(token);
    });
    for (const variable of variables) if (variable?.isConstant && !variable.value) tables.add(variable);
    return {
      tokens: written.flatMap((token, at) => (variables[at]?.isConstant && variables[at].value?.tokens) || token),
      spelledOut: written.flatMap((token, at) => variables[at]?.value?.spelledOut ?? token),
    };
  }

  function set(name: string, statement: Statement, tokens: string[], given?: Values): void {
    const isData = !CALLS.test(codeOf(tokens)) && (tokens.some(isLiteral) || /^[A-Z]/.test(tokens[0] ?? ''));
    const filled = tokens.length <= MAX_FILLED_IN && /[\w"]/.test(tokens.join('')) ? fillIn(tokens) : given;
    const value = filled && filled.spelledOut.length <= MAX_FILLED_IN ? filled : undefined;
    const isConstant = isData || (tokens.length > 0 && /^(want|expected)/i.test(name));
    hidden.push([name, known.get(name)]);
    known.set(name, { statement, value, isConstant, inputs: readBy(tokens), changes: [] });
  }

  function define(statement: Statement): void {
    const { code, own, children, variables } = statement;
    const unit = source.units.get(statement);
    if (unit?.kind === 'helper') set(unit.name, statement, [], { tokens: [unit.name], spelledOut: [unit.name, LOCAL] });
    // RSpec's `let(:name) { value }`.
    const isLet = /^let!? \( :\w+ \)/.test(code);
    if (isLet) set(own[2]?.slice(1) ?? '', statement, source.tokens.slice(children[0]?.from, children.at(-1)?.to ?? 0));
    for (const { names, value } of unit ? [] : variables) {
      const tokens = value && source.tokens.slice(value.from, value.to);
      const isPart = names.length > 1 && !source.path.endsWith('.go');
      if (tokens) for (const name of names.slice(0, 20)) set(name, statement, isPart ? [...tokens, '.', name] : tokens);
    }
  }

  /** Hides what a statement's parameters hide. Returns a function that forgets all that was defined since. */
  function enter({ variables }: Statement): () => void {
    const start = hidden.length;
    for (const name of variables.flatMap(({ names, value }) => (value ? [] : names))) {
      hidden.push([name, known.get(name)]);
      known.set(name, undefined);
    }
    return () => {
      for (const [name, variable] of hidden.splice(start).reverse()) known.set(name, variable);
    };
  }

  return { known, tables, readBy, fillIn, define, enter };
}
