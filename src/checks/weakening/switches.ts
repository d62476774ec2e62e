// Finds what switches tests off, and which tests it reaches.
import { CONDITIONS } from './node-types.ts';
import { nameOf, type Source } from './source.ts';
import type { Statement } from './statements.ts';
import { argumentEnds, codeOf } from './tokens.ts';

/** Something that may keep code from running, or from failing. `what` completes "2 tests ...". */
export interface Obstacle {
  what: string;
  /** What it depends on, such as a condition. */
  tokens: string[];
}

export type Switches = Map<Statement, Obstacle[]>;

/** The lists are bounded, since every statement below carries them. */
export const withObstacle = (obstacles: Obstacle[], what: string, tokens: string[] = []): Obstacle[] => [
  ...obstacles.slice(0, 30),
  { what, tokens: tokens.slice(0, 100) },
];

export const isCondition = ({ node, code }: Statement): boolean =>
  CONDITIONS.has(node.type) || /^(if|match) |(&&|\|\|) (\{\}$|(it|test|describe) )/.test(code);

/** The conditions that stand directly around a statement. */
export function conditionsAround({ parent }: Statement): string[] {
  return parent && isCondition(parent) ? [...parent.own.slice(0, 100), ...conditionsAround(parent)].slice(0, 100) : [];
}

/** The tokens that a rule matched, with their first argument, unless that is a title or a reason. */
function matchIn({ own, code }: Statement, rule: RegExp): string[] | undefined {
  const match = rule.exec(code);
  if (!match) return undefined;
  const from = code.slice(0, match.index).split(' ').length - 1;
  const to = from + match[0].trim().split(' ').length;
  const open = own[to - 1] === '(' ? to - 1 : to;
  const argument = own[open] === '(' ? own.slice(open + 1, argumentEnds(own, open)[0]) : [];
  return [...own.slice(from, to), ...(/^(reason = )?""$/.test(codeOf(argument)) ? [] : argument)];
}

const stemOf = (path = '') => /([^/.]*)[^/]*$/.exec(path)?.[1];

export const mockedBy = ({ code, own }: Statement): string | undefined =>
  /^(vi|jest) \. (doM|m)ock \( ""/.test(code) ? own[4]?.slice(1) : undefined;

/** The name that Python's `patch` or `setattr` replaces. */
function patchedBy({ own }: Statement): string | undefined {
  const at = own.findIndex((token) => token === 'patch' || token === 'setattr');
  const target = at < 0 ? undefined : own.slice(at, at + 12).find((token) => token[0] === '"');
  return target?.slice(1).split('.').at(-1);
}

/** Go runs no test unless TestMain gets as far as `m.Run()`, or hands `m` on. */
const runsNoTests = ({ name, own, from, to }: Statement, tokens: string[]) =>
  name === 'TestMain' && tokens.slice(from + 4, to).find((token) => token === own[3] || token === 'return') !== own[3];

/** The switches of these files, by the test, suite, hook, helper or file that each holds back. */
export function findSwitches(sources: Source[]): Switches {
  const switches: Switches = new Map();
  const add = (to: Statement, what: string, tokens?: string[]) =>
    switches.set(to, withObstacle(switches.get(to) ?? [], what, tokens));
  /** A switch in a helper or a variable applies wherever that name is used. */
  const named = new Map<string, Obstacle>();

  function apply({ units, root }: Source, statement: Statement, { what, tokens }: Obstacle): void {
    const alias = !statement.name && nameOf(statement);
    const isOwn = statement.children.length > 0 && !isCondition(statement);
    let holder = statement;
    while (!units.has(holder) && !isOwn) holder = holder.parent ?? root.statement;
    const { kind, name } = units.get(holder) ?? {};
    const isAlias =
      alias && (kind === 'file' || kind === 'suite') && !/^(pytestmark|__)|importorskip/.test(`${alias} ${tokens}`);
    const passedOn = isAlias ? alias : kind === 'helper' ? name : undefined;
    if (passedOn && !named.has(passedOn)) named.set(passedOn, { what, tokens });
    if (!isAlias) add(holder, what, tokens);
    // A hook holds back the tests beside it.
    if (kind === 'hook' && holder.parent) add(holder.parent, what, tokens);
  }

  for (const source of sources) {
    const { dialect, root, path, tests } = source;
    const [local, wide] = [Object.entries(dialect.switches), Object.entries(dialect.fileSwitches ?? {})];
    const called = new Set(source.tokens.filter((_, at) => source.tokens[at + 1] === '('));
    for (const statement of source.statements) {
      const { code, own } = statement;
      for (const [what, rule] of local) {
        const tokens = matchIn(statement, rule);
        if (tokens) apply(source, statement, { what, tokens: [...conditionsAround(statement), ...tokens] });
      }
      for (const [what, rule] of wide) if (rule.test(code)) add(root.statement, what, own[0] === '//' ? own : []);
      if (runsNoTests(statement, source.tokens)) apply(source, statement, { what: 'left out by TestMain', tokens: [] });
      if (root.kind !== 'script' && dialect.exit?.test(code)) {
        const isInStub = statement.isInFunction && statement.parent && !source.units.has(statement.parent);
        if (tests.size > 0 && !isInStub) add(root.statement, 'cut short');
        apply(source, statement, { what: 'cut short', tokens: [] });
      }
      const patched = path.endsWith('.py') && patchedBy(statement);
      if (patched && called.has(patched))
        apply(source, statement, { what: 'given a stand-in for what they call', tokens: [patched] });
      if (mockedBy(statement) && stemOf(own[4]) === stemOf(path))
        add(root.statement, 'given a mock of the module under test');
    }
  }
  // Each round follows the names one call further.
  for (let round = 0, followed = 0; round < 5 && followed < named.size; round++) {
    const fresh = new Map([...named].slice(followed));
    followed = named.size;
    for (const [source, statement] of sources.flatMap((one) => one.statements.map((each) => [one, each] as const))) {
      const used = statement.own.filter((token) => fresh.has(token) && token !== nameOf(statement));
      for (const name of new Set(used)) apply(source, statement, fresh.get(name) as Obstacle);
    }
  }
  return switches;
}
