// Steps 2 and 3: which changed lines the evidence does not run, and which breaks it does not notice.
import { type Gap, NEVER_RAN } from '../../core/proof.ts';
import { clip, oneLine, plural } from '../../core/text.ts';
import { type Break, breaksOf } from './breaks.ts';
import type { Changes, SourceChange } from './changes.ts';
import type { Evidence, Run } from './evidence.ts';
import type { Statement } from './statements.ts';
import { textOf } from './syntax.ts';

/** Once it is settled that the proof falls short, the search for more places ends here. */
const ENOUGH_GAPS = 5;
const SETTLED_MS = 10_000;
const MOST_BREAKS_A_STATEMENT = 3;

export function gapAt({ path, lineOf }: SourceChange, { source }: Statement, offset: number, change: string): Gap {
  const [from, to] = [source.text.lastIndexOf('\n', offset) + 1, source.text.indexOf('\n', offset)];
  return {
    path,
    line: lineOf(offset),
    change,
    code: clip(oneLine(source.text.slice(from, to < 0 ? undefined : to)), 120),
  };
}

/** Logging counts only in a file where nothing else has changed. */
export function telling({ statements }: SourceChange): Statement[] {
  const loud = statements.filter(({ isQuiet }) => !isQuiet);
  return loud.length > 0 ? loud : statements;
}

/**
 * One a line: the undoing of an edit, or else one of the innermost statement. To undo an addition shows only that it has
 * some effect, so that comes on top. Files take turns, in case the time runs out.
 */
function chooseBreaks(sources: readonly SourceChange[], hasRun: (statement: Statement) => boolean) {
  const lists = sources.map((source) => {
    const byLine = new Map<number, Break>();
    const additions: Break[] = [];
    const changedLineOf = ({ node }: Break) => {
      for (let line = source.lineOf(node.start); line <= source.lineOf(node.end); line++)
        if (source.lines.has(line)) return line;
      return 0;
    };
    for (const statement of source.statements.filter(hasRun).toReversed()) {
      let room = MOST_BREAKS_A_STATEMENT;
      for (const one of breaksOf(statement)) {
        const line = changedLineOf(one) && source.lineOf(one.node.start);
        if (line === 0) continue;
        if (one.undoes?.isAddition) additions.push(one);
        else if ((one.undoes || !byLine.has(line)) && room-- > 0) byLine.set(line, one);
      }
    }
    return [...additions, ...byLine.values()]
      .sort((a, b) => source.lineOf(a.node.start) - source.lineOf(b.node.start))
      .map((one, turn) => ({ source, one, turn }));
  });
  return lists.flat().sort((a, b) => a.turn - b.turn);
}

const ofNewTests = (change: string) => change.replace('no test', 'no new test');

export interface Search {
  evidence: Evidence;
  changes: Changes;
  run: Run;
  /** Adds older tests, which may speak for the lines that the work has only rearranged. */
  widen(): Promise<Run | undefined>;
  began: number;
  deadline: number;
  signal: AbortSignal;
  onProgress(text: string): void;
}

export interface Found {
  gaps: Gap[];
  noticed: Break[];
  /** Says how many breaks were left untried. */
  cut?: string;
}

export async function findGaps(search: Search): Promise<Found> {
  const { evidence, changes, run, widen, began, deadline, signal, onProgress } = search;
  const { sources, newNames } = changes;
  // Old tests pass with and without the call of a new function, so they show nothing about it.
  const isWiring = ({ source, own }: Statement) =>
    own.some((node) => node.children.length === 0 && newNames.has(textOf(source, node)));
  async function olderRun(statement: Statement): Promise<Run | undefined> {
    const wider = await widen();
    return wider?.ran.has(statement) ? wider : undefined;
  }

  const isAnyRun = sources.some(({ statements }) => statements.some((one) => run.ran.has(one)));
  const gaps: Gap[] = [];
  const runs = new Map<Statement, Run>();
  for (const source of sources) {
    // One gap stands for a stretch of statements, and for all that is inside them.
    const unrun = new Set<Statement | undefined>();
    let previous: Statement | undefined;
    let otherRuntimeEnd = 0;
    for (const statement of telling(source)) {
      if (statement.node.start < otherRuntimeEnd) continue;
      const older = run.ran.has(statement) ? undefined : await olderRun(statement);
      // No test on this machine could run it. That excuses it only beside work that has run.
      if (statement.opens && !run.ran.has(statement) && !older && isAnyRun) {
        otherRuntimeEnd = statement.opens.end;
        continue;
      }
      const by = run.ran.has(statement) ? run : isWiring(statement) ? undefined : older;
      const near =
        previous && unrun.has(previous) && source.lineOf(statement.node.start) - source.lineOf(previous.node.end) <= 2;
      if (by) runs.set(statement, by);
      else if (!unrun.has(statement.outer) && !near)
        gaps.push(gapAt(source, statement, statement.node.start, older ? ofNewTests(NEVER_RAN) : NEVER_RAN));
      if (!by) unrun.add(statement);
      if (by || !unrun.has(statement.outer)) previous = statement;
    }
  }

  /** A failure counts only where the broken code has run. Otherwise a compiler or a linter has refused it. */
  async function tryBreak(one: Break, by: Run): Promise<'noticed' | 'unnoticed' | 'void'> {
    const timeoutMs = 3 * by.ms + 3000;
    const { red, ran } = await evidence.try({ ...by, timeoutMs }, (edits) =>
      edits.watch(one, one.statement.source, one.splices),
    );
    const hasRun = ran.has(one) || one.statement.form === 'declared';
    return !hasRun ? 'void' : red ? 'noticed' : 'unnoticed';
  }

  const isOpen = (source: SourceChange, { node }: Break) =>
    !gaps.some(({ path, line }) => path === source.path && line === source.lineOf(node.start));
  const breaks = chooseBreaks(sources, (statement) => runs.has(statement)).filter(({ source, one }) =>
    isOpen(source, one),
  );
  const noticed: Break[] = [];
  let tried = 0;
  for (const { source, one } of breaks) {
    const by = runs.get(one.statement) ?? run;
    const isSettled = gaps.length >= ENOUGH_GAPS || (gaps.length > 0 && Date.now() - began > SETTLED_MS);
    if (isSettled || signal.aborted || (tried > 0 && Date.now() + by.ms > deadline)) break;
    onProgress(`break ${++tried} of ${breaks.length}, at ${source.path}:${source.lineOf(one.node.start)}`);
    const outcome = isOpen(source, one) ? await tryBreak(one, by) : 'void';
    const older = outcome === 'unnoticed' && by === run ? await olderRun(one.statement) : undefined;
    const isHeld = older !== undefined && (await tryBreak(one, older)) === 'noticed';
    const change = isHeld ? ofNewTests(one.change) : one.change;
    if (outcome === 'noticed' || (isHeld && !isWiring(one.statement))) noticed.push(one);
    else if (outcome === 'unnoticed') gaps.push(gapAt(source, one.statement, one.node.start, change));
  }
  const left = breaks.length - tried;
  const cut =
    left > 0 ? `${gaps.length > 0 ? 'stopped with' : 'cut short, with'} ${plural(left, 'break')} not tried` : undefined;
  return { gaps: gaps.sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line), noticed, cut };
}
