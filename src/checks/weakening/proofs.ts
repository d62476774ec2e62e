// Lists what a test file proves: its assertions, with the values that they read, and the rows of its tables.
import { withoutMessage } from './assertions.ts';
import { isLoop, LIMITS } from './obstacles.ts';
import type { Source, Unit } from './source.ts';
import type { Span, Statement } from './statements.ts';
import { isCondition, type Obstacle, type Switches, withObstacle } from './switches.ts';
import { codeOf, isLiteral } from './tokens.ts';
import { scopeOf, type Values } from './variables.ts';

export interface Proof extends Values {
  /** A `statement` is any other step of a test. It counts only in a test that asserts nothing. */
  kind: 'assertion' | 'test case' | 'statement';
  source: Source;
  unit: Unit;
  statement: Statement;
  written: string[];
  obstacles: Obstacle[];
}

const ROW_SWITCH = /\b(skip\w*|only|todo|xfail) ([:=] (?!false|\d)|[(),])/i;
const SHARED_TABLE = /^[^(=]*(= [[(](?!.*=>)|(cases|expected|table|rows|examples|scenarios)\w* = )/i;
const ADDS_ROWS = /^\w+ (\. (push|append|add)|\+=|<<)/i;
const SETS_ARGUMENT = /^(Object \. assign|(monkeypatch \. )?setattr|allow|(vi|jest) \. spyOn) \(/;
const OVERRIDES = /^\w+ (\. \w+ |\[ \S+ \] )+= |= \{ (\.\.\.|\*\*) |\. catch \(/;

export function proofsIn(source: Source, obstacles: Switches): Proof[] {
  const { dialect, units, root, tests } = source;
  const scope = scopeOf(source);
  const proofs: Proof[] = [];
  const asserting = new Set<Statement | undefined>();
  for (const statement of source.statements.filter(({ code }) => dialect.assertion.test(code))) {
    for (let at: Statement | undefined = statement; at && !asserting.has(at); at = at.parent) asserting.add(at);
  }
  const tokensIn = ({ from, to }: Span) => source.tokens.slice(from, to);
  const unitOf = (statement: Statement): Unit => units.get(statement) ?? unitOf(statement.parent ?? root.statement);

  function add(kind: Proof['kind'], statement: Statement, written: string[], obstacle?: string): void {
    const outer = obstacles.get(statement) ?? [];
    const all = obstacle ? withObstacle(outer, obstacle) : outer;
    const { tokens, spelledOut } = scope.fillIn(written);
    proofs.push({ kind, source, unit: unitOf(statement), statement, written, tokens, spelledOut, obstacles: all });
  }

  /** The test itself writes an expected value into what the assertion reads. */
  const isForced = (written: string[]) =>
    scope
      .readBy(written)
      .flatMap(({ statement, changes }) => [statement, ...changes.slice(-20)])
      .filter(({ code }) => OVERRIDES.test(code) || SETS_ARGUMENT.test(code))
      .some((setter) => tokensIn(setter).some((token) => isLiteral(token) && written.includes(token)));

  function addRows(statement: Statement, isLimited: boolean): void {
    for (const row of statement.rows.map(tokensIn)) {
      add('test case', statement, row, isLimited ? 'cut short' : ROW_SWITCH.test(codeOf(row)) ? 'skipped' : undefined);
    }
  }

  /** A call of a helper that asserts is an assertion too. One around others, such as a property, is judged by them. */
  function isAssertion(statement: Statement): boolean {
    if (units.has(statement) || statement.children.some((child) => asserting.has(child))) return false;
    if (asserting.has(statement)) return true;
    const callee = /^(?:await |return |(?:self|this) \. )*(\w+) [("\w]/.exec(statement.code)?.[1] ?? '';
    const isHelper = source.helpers.has(callee) && asserting.has(scope.known.get(callee)?.statement);
    return isHelper || /^(check|verify|expect|assert)(_|[A-Z])/.test(callee);
  }

  /** Whether it runs its tests or assertions once for each row of what it reads. */
  function takesCases(statement: Statement, hasProofs: boolean): boolean {
    const { code, name } = statement;
    const kind = units.get(statement)?.kind;
    if (kind === 'test' || kind === 'suite') return name !== undefined || /\. (each|for)\b|^[@[]/.test(code);
    if (kind) return /\bparams = /.test(code);
    // A call outside the tests that is given a list most likely makes a test of each row.
    const isOutside = tests.size > 0 && /^(file|suite)$/.test(unitOf(statement).kind);
    return isLoop(statement) ? hasProofs || isOutside : isOutside && /^\w+ \( \[/.test(code);
  }

  /** Returns whether it proves something. */
  function visit(statement: Statement, isInCallback: boolean): boolean {
    const { code, own, children, parent } = statement;
    const { kind } = unitOf(statement);
    const [isUnit, isTest] = [units.has(statement), kind === 'test' || kind === 'script'];
    // In a helper or a callback, an exception is more likely to be part of a stub.
    const isStub = /^(throw|raise|panic)/.test(code) && root.kind !== 'script' && (!isTest || isInCallback);
    const count = proofs.length;
    if (isAssertion(statement)) {
      const written = withoutMessage(tokensIn(statement), source.path.endsWith('.py'));
      add('assertion', statement, written, isForced(written) ? 'given the value that they expect' : undefined);
    } else if (dialect.failure?.test(code) && !isStub) {
      const isCut = obstacles.get(statement)?.some(({ what }) => what === 'cut short');
      if (parent && isCondition(parent)) add('assertion', parent, parent.own, isCut ? 'cut short' : undefined);
      else add('assertion', statement, ['fail']);
    }
    let proves = proofs.length > count || (isUnit && kind === 'test');
    if (!isUnit)
      scope.known.get(own[SETS_ARGUMENT.test(code) ? own.indexOf('(') + 1 : 0] ?? '')?.changes.push(statement);
    if (children.length === 0 && !proves && !isUnit && !/^(""|pass|\})$/.test(code)) add('statement', statement, own);
    if (children.length === 0 && isUnit && kind === 'test') add('statement', statement, ['test']);
    const read = children.length > 0 || !isTest ? scope.readBy(own) : [];
    const leave = isUnit || children.some((child) => child.isInFunction) ? scope.enter(statement) : undefined;
    // Code at this level may use what is defined further down.
    if (isUnit && (kind === 'file' || kind === 'suite')) children.forEach(scope.define);
    if (isCondition(statement)) scope.define(statement);
    for (const child of proofs.length > count ? [] : children) {
      proves = visit(child, !isUnit && (isInCallback || child.isInFunction)) || proves;
    }
    // What a hook sets is there for the tests.
    if (kind !== 'hook' && parent) leave?.();
    if ((children.length > 0 || !isTest) && takesCases(statement, proves)) {
      addRows(statement, LIMITS.test(code));
      for (const variable of read) scope.tables.add(variable);
      // The bounds of a loop, and a table that is written as a template.
      const values = statement.rows.length === 0 && (!isUnit || /\. each ""/.test(code)) ? own.filter(isLiteral) : [];
      if (values.length > 0) add('test case', statement, values);
    }
    if (!isCondition(statement)) scope.define(statement);
    return proves;
  }

  visit(root.statement, false);
  // The tests that read the lists of a file without tests are elsewhere.
  for (const variable of root.kind === 'file' && tests.size === 0 ? scope.known.values() : []) {
    if (variable && SHARED_TABLE.test(variable.statement.code)) scope.tables.add(variable);
  }
  const listed = new Set<Statement>();
  for (const { statement, inputs, changes } of scope.tables) {
    const isLimited = [statement, ...changes].some(({ code }) => LIMITS.test(code));
    const parts = new Set([statement, ...changes.filter(({ code }) => ADDS_ROWS.test(code))]);
    for (const part of parts) {
      if (listed.has(part)) continue;
      listed.add(part);
      addRows(part, isLimited);
      for (const child of part.rows.length === 0 ? part.children : []) parts.add(child);
    }
    for (const input of inputs) if (!units.has(input.statement)) scope.tables.add(input);
  }
  return proofs;
}
