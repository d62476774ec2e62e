import { asksForBrowser } from '../../core/browser.ts';
import type { ProofInput, WorkCopy } from '../../core/check.ts';
import { MINUTE } from '../../core/duration.ts';
import { type Gate, isTestGate } from '../../core/gate.ts';
import { type Gap, type Proof, UNTESTED } from '../../core/proof.ts';
import { clip, listOf, oneLine } from '../../core/text.ts';
import { type Changes, readChanges } from './changes.ts';
import { citedTest, judgeCriteria, type Showing } from './criteria.ts';
import { Evidence, hasPassed, type Run, readOtherTests, type Scope } from './evidence.ts';
import { findGaps, gapAt, telling } from './gaps.ts';
import { isOfChecks, withBrowser } from './in-browser.ts';
import { isNamed } from './tests.ts';
import { Trials } from './trials.ts';

/** Up to this, a round of all tests is cheap enough to ask about a line. */
const QUICK_ROUND_MS = 3000;
const MOST_PLACES = 20;
/** How runners and compilers say that a test names something which is not there. */
const MISSING_NAME =
  /MODULE_NOT_FOUND|not provide an export|is not (?:a function|a constructor|defined)|Cannot find|Failed to (?:resolve|load)|\b(?:Import|ModuleNotFound|Attribute|Name|NoMethod|Load)Error|undefined(?::| reference| method| function)|[uU]nresolved|error(?:\[E| CS)\d|not found|No such file/i;

type Outcome = Partial<Proof> & Pick<Proof, 'level'> & { showing?: Partial<Showing> };

/** The first changed line of each stretch. */
function changedPlaces({ sources }: Changes): Gap[] {
  return sources.flatMap((source) => {
    const gaps = telling(source).map((statement) => gapAt(source, statement, statement.node.start, UNTESTED));
    const starts = gaps.filter(({ line }, at) => line - (gaps[at - 1]?.line ?? -9) > 2);
    const [line = 1] = source.lines;
    return starts.length > 0 ? starts : [{ path: source.path, line, change: UNTESTED, code: '' }];
  });
}

const none = (changes: Changes, doubt: string): Outcome => ({
  level: 'none',
  doubt,
  unnoticed: changedPlaces(changes).slice(0, MOST_PLACES),
});

export async function prove(input: ProofInput): Promise<Proof> {
  const { base, work, paths, testGlobs, criteria, citations, gates, isRefactoring, seen } = input;
  const began = Date.now();
  const changes = await readChanges(
    base,
    work,
    paths.filter((file) => !(seen && isOfChecks(file, seen))),
    testGlobs,
  );
  const hasEvidence = changes.testFiles.length > 0 || isRefactoring || gates.some(({ ofStory }) => ofStory);
  let outcome: Outcome =
    changes.sources.length === 0 ? { level: 'exempt' } : none(changes, 'no test comes with the work');
  if (changes.sources.length > 0 && hasEvidence && gates.length > 0) {
    const once = (isInstalled: boolean) => input.withCopy(isInstalled, (copy) => tryEvidence(input, changes, copy));
    outcome = await once(false);
    // The user's own dependencies may not work from another folder.
    if (outcome.couldNotRun && !input.signal.aborted) outcome = await once(true);
  }
  const { showing, ...found } = seen
    ? withBrowser(
        outcome,
        changes.sources.map((source) => source.path),
        seen,
      )
    : outcome;
  const judged = judgeCriteria(criteria, { gates, citations, seen, verified: [], hasPassed: () => false, ...showing });
  const unshown = judged.filter(({ state }) => state === 'not-shown');
  const fallsShort =
    found.level === 'shown'
      ? unshown.length > 0
      : found.level === 'exempt' && unshown.some(({ text }) => asksForBrowser(text));
  const level = fallsShort ? 'partial' : found.level;
  return {
    unnoticed: [],
    screenshots: [],
    notTried: [],
    noticed: 0,
    ...found,
    level,
    criteria: judged,
    ms: Date.now() - began,
  };
}

async function tryEvidence(input: ProofInput, changes: Changes, copy: WorkCopy): Promise<Outcome> {
  const { gates, isRefactoring, roundMs = Infinity, signal, onProgress } = input;
  const { sources, testFiles } = changes;
  const [paths, began] = [await input.work.paths(), Date.now()];
  const cited = input.citations.flatMap((citation) => citedTest(citation) ?? []);
  const others = await readOtherTests(
    copy.root,
    paths,
    changes,
    cited.flatMap((name) => [name, ...name.split(/[;,] /)]),
    input.testGlobs,
  );
  const evidence = new Evidence(
    new Trials(
      copy,
      paths,
      sources.map((source) => source.path),
    ),
    changes,
    others,
  );
  const takenOut = (run: Scope & { commands: readonly Gate[] }, timeoutMs?: number) =>
    evidence.try({ ...run, timeoutMs }, (edits) => {
      for (const source of sources) edits.set(source.path, source.without);
    });

  const shared = gates.filter(({ ofStory }) => !ofStory);
  const runners = shared.some(isTestGate)
    ? shared.filter(isTestGate)
    : shared.filter(({ name }) => !/^(?:lint|type|build|format)/.test(name));
  const changed = testFiles.flatMap((file) => file.changed);
  const isNamedAll = testFiles.every((file) => file.changed.length > 0);
  const related: Scope = { files: [...testFiles, ...others] };
  const own: Scope[] = [...(isNamedAll ? [{ files: testFiles, only: changed }] : []), { files: testFiles }, {}];
  const scopes = testFiles.length > 0 ? own : roundMs > QUICK_ROUND_MS ? [related, {}] : [{}];

  onProgress('running the evidence');
  const needsTests = runners.length > 0 && (testFiles.length > 0 || isRefactoring);
  let tests = needsTests
    ? await evidence.withBuild(await evidence.firstGreen(runners, scopes), runners, shared, scopes)
    : undefined;
  const isUnprobed = needsTests && !tests;
  if (isUnprobed) {
    const { red, ms } = await evidence.try({ commands: runners });
    const said = clip(
      oneLine(red?.output?.split('\n').findLast((line) => /error|fail|not found/i.test(line)) ?? ''),
      200,
    );
    if (red)
      return {
        level: 'none',
        couldNotRun: true,
        doubt: `the ${red.name} gate fails on a copy of the work${said && `: ${said}`}`,
      };
    tests = { commands: runners, ran: new Set(), ms };
  }
  const deadline = Date.now() + Math.max(MINUTE, input.roundMs ?? 0);

  onProgress('running it without the work');
  // A file without tests that Ralph can see, such as a fixture, is evidence if a gate fails on it.
  const haveRun =
    isUnprobed ||
    testFiles.some((file) => file.changed.length === 0) ||
    changed.some((test) => tests && hasPassed(test, tests));
  const failure =
    tests && testFiles.length > 0 && haveRun ? (await takenOut(tests, 3 * tests.ms + 10_000)).red : undefined;
  const verified: Gate[] = [];
  let checks: Run | undefined;
  for (const gate of gates.filter(({ ofStory }) => ofStory)) {
    const run = await evidence.probe([gate], {});
    if (!run && (await evidence.try({ commands: [gate] })).red) continue;
    if (!(await takenOut({ commands: [gate] }, run && 3 * run.ms + 10_000)).red) continue;
    verified.push(gate);
    if (run) checks = joined(checks, run);
  }
  if (!failure && verified.length === 0 && !(isRefactoring && tests)) {
    const doubt =
      tests && !haveRun
        ? 'its tests do not run under any gate'
        : testFiles.length > 0 && tests
          ? 'its tests pass without the work'
          : 'no test comes with the work, and its verify command passes without it';
    return none(changes, tests || gates.some(({ ofStory }) => ofStory) ? doubt : 'no gate runs tests');
  }

  const run = joined(failure || isRefactoring ? tests : undefined, checks);
  let olderRun: Run | undefined;
  async function widen(): Promise<Run | undefined> {
    const scope = roundMs <= QUICK_ROUND_MS ? {} : related;
    const isWider = runners.length > 0 && (scope.files?.length ?? 1) > 0 && (!tests || tests.files);
    if (isWider)
      olderRun ??= await evidence.probe(tests?.commands ?? runners, scope, Math.max(deadline - Date.now(), 5000));
    return olderRun;
  }
  const { gaps, noticed, cut } =
    run && !isUnprobed
      ? await findGaps({ evidence, changes, run, widen, began, deadline, signal, onProgress })
      : { gaps: [], noticed: 0, cut: undefined };

  const known = related.files?.flatMap((file) => file.tests) ?? [];
  const hasRun = (name: string) =>
    known.some((test) => isNamed(test, name) && [tests, olderRun].some((one) => one && hasPassed(test, one)));
  if (cited.some((name) => !hasRun(name) && known.some((test) => isNamed(test, name)))) await widen();
  // In other languages, it is enough that a changed test file has the name.
  const isWritten = (name: string) =>
    testFiles.some(
      (file) => file.tests.length === 0 && input.work.read(file.path)?.includes(name.replace(/.*(?:::|#| > )/, '')),
    );

  const unparsed = sources
    .filter(({ parsed, path: file }) => !parsed && input.work.read(file) !== undefined)
    .map((source) => source.path);
  const isFlaky =
    evidence.isFlaky ||
    gates.some(({ status }) => status === 'flaky') ||
    (gaps.length === 0 && run && (await evidence.try(run)).red);
  const doubts = [
    isFlaky && 'its evidence is flaky',
    (isUnprobed || !run) && 'its evidence fails as soon as Ralph watches what it runs',
    gaps.length + noticed === 0 &&
      verified.length === 0 &&
      MISSING_NAME.test(failure?.output ?? '') &&
      'without the work, its tests fail only for a missing name',
  ];
  const doubt = doubts.find((one) => typeof one === 'string');
  const whole = failure
    ? `test: ${listOf(changed.length > 0 ? changed.map(({ name }) => name) : testFiles.map((file) => file.path), 3)}`
    : verified[0]
      ? `verify: ${verified[0].command}`
      : 'the existing tests';
  return {
    level: doubt || gaps.length > 0 ? 'partial' : 'shown',
    doubt,
    unnoticed: gaps,
    noticed,
    notTried: [cut, unparsed.length > 0 && `no breaks tried in ${listOf(unparsed, 3)}`].filter(
      (one) => typeof one === 'string',
    ),
    showing: isFlaky ? undefined : { verified, whole, hasPassed: (name) => hasRun(name) || isWritten(name) },
  };
}

/** One after the other. The first one says which tests a runner takes. */
function joined(first: Run | undefined, second: Run | undefined): Run | undefined {
  if (!first || !second) return first ?? second;
  return {
    ...first,
    commands: [...first.commands, ...second.commands],
    ran: new Set([...first.ran, ...second.ran]),
    ms: first.ms + second.ms,
  };
}
