import { nameOf, type Source } from './source.ts';
import type { Statement } from './statements.ts';
import { conditionsAround, isCondition, type Obstacle, type Switches, withObstacle } from './switches.ts';

export const isLoop = ({ node, code }: Statement): boolean =>
  /^(for|while|enhanced_for|foreach)/.test(node.type) ||
  /^(for|while) |\. (for_?each|each\w*|map|times)\b.*\{\}/i.test(code);

/** Code that leaves a part of a list out. */
export const LIMITS =
  /\. (slice|splice|filter|pop|shift|clear|remove|take|first|limit|select|reject|Take|Where)\b|\. length = |[\w\])] \[ (\w+ )?(:|\.\.)|\[ [^[\]]* for [^[\]]* if |\b(of|in) \[ \]/;

/** What a statement does to the code within it. */
const AROUND = Object.entries({
  'cut short':
    /^while [( ]*(false|False|0)\b|(each \(|^|parametrize \( "" ,) ?\[ \] [.)]|\brange \( 0 \)|^for .* = 0 \w+ < 0\b/,
  'made to ignore failures':
    /\b(suppress|catch_unwind)\b|([rR]aises|Throws) \( (Assertion\w*Error|(Base)?Exception)|^\{\} rescue |\{\} \) \. toThrow|\. catch \( (\( (\w+ )?\)|\w+) => (\{\} )?\)/,
  'put off with a timer': /^set(Timeout|Immediate) \(/,
  'left to run after the test':
    /^(?!await |return |(const|let|var) ).*(\. then|thread :: spawn) \((?!.*\b(join|done)\b)/,
  'put in a function that does not run': /(^|=> )(async )?\( \) => \{\}( \))?$|"" , (async )?function \* /,
});
const boundBy = (statement: Statement) => (statement.own[0] === 'del' ? statement.own[1] : nameOf(statement));
const isHandler = ({ node }: Statement) => /^(catch_clause|except_clause|rescue)$/.test(node.type);

/** What stands in the way of each statement. `used` has the names of the helpers that something calls. */
export function findObstacles(source: Source, switches: Switches, used: Set<string>): Switches {
  const { dialect, units, root } = source;
  const found: Switches = new Map();
  const fails = ({ children }: Statement) => children.some(({ code }) => dialect.failure?.test(code));

  function around(statement: Statement, outer: Obstacle[]): Obstacle[] {
    const { code, own, children } = statement;
    let obstacles = isCondition(statement) ? withObstacle(outer, 'put behind a condition', own) : outer;
    // Python does not run the body of a generator.
    const isGenerator = units.get(statement)?.kind === 'test' && children.some(({ own }) => own[0] === 'yield');
    if (isGenerator || (isLoop(statement) && LIMITS.test(code))) obstacles = withObstacle(obstacles, 'cut short');
    for (const [what, rule] of AROUND) if (rule.test(code)) obstacles = withObstacle(obstacles, what);
    return obstacles;
  }

  /** Returns the statement through which it may leave the block that it stands in. */
  function visit(statement: Statement, outer: Obstacle[]): Statement | undefined {
    const { code, children } = statement;
    const unit = units.get(statement);
    let here = outer;
    for (const { what, tokens } of switches.get(statement) ?? []) here = withObstacle(here, what, tokens);
    if (unit?.kind === 'helper' && !used.has(unit.name))
      here = withObstacle(here, 'moved to a function that nothing calls');
    if (here.length > 0) found.set(statement, here);
    let inner = children.length > 0 ? around(statement, here) : here;
    const swallowed = children.findLastIndex((child) => isHandler(child) && !fails(child));
    // Python and Ruby run only the last definition of a name.
    const last = /\.(py|rb)$/.test(source.path) ? new Map(children.map((child) => [boundBy(child), child])) : undefined;
    let exit: Statement | undefined;
    let hasFailed = false;
    for (const [at, child] of children.entries()) {
      let obstacles = at < swallowed ? withObstacle(inner, 'made to ignore failures') : inner;
      const isHidden = child.name && (last?.get(child.name) ?? child) !== child;
      if (isHidden) obstacles = withObstacle(obstacles, 'hidden by another of the same name');
      const leaves = visit(child, obstacles);
      hasFailed ||= isCondition(statement) && dialect.failure?.test(child.code) === true;
      if (!leaves || hasFailed) continue;
      inner = withObstacle(inner, 'cut short', conditionsAround(leaves));
      const staysInside = /^(continue|break|next)\b/.test(leaves.code) && (isLoop(statement) || /^switch/.test(code));
      if (!child.isInFunction && !staysInside) exit = leaves;
    }
    const isExit =
      /(^|&& |\|\| )(return|continue|break)\b|^next( \w|$)/.test(code) ||
      (root.kind === 'script' && dialect.exit?.test(code));
    return isExit && !dialect.failure?.test(code) ? statement : exit;
  }

  visit(root.statement, []);
  return found;
}
