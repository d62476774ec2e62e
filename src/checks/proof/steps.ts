// Tries a story's evidence on a copy of the work, the cheapest step first.
import type { ProofInput, WorkCopy } from '../../core/check.ts';
import { MINUTE } from '../../core/duration.ts';
import type { GateResult } from '../../core/gate.ts';
import { clip, listOf, oneLine } from '../../core/text.ts';
import type { Changes } from './changes.ts';
import { citedTest } from './criteria.ts';
import { doubtAbout, FLAKY, UNPROBED } from './doubts.ts';
import { Evidence, inSequence } from './evidence.ts';
import { type Failures, failuresWithout, whyNothingFails } from './fails-without.ts';
import { type Found, findGaps } from './gaps.ts';
import { readOlderTests } from './older-tests.ts';
import { type Outcome, unshown } from './outcome.ts';
import { Suite } from './suite.ts';
import { Trials } from './trials.ts';

function couldNotRun({ name, output }: GateResult): Outcome {
  const lines = output?.split('\n') ?? [];
  const telling =
    lines.findLast((line) => /error\b.*\w|not found/i.test(line)) ?? lines.find((line) => /fail/i.test(line));
  const said = clip(oneLine(telling ?? ''), 200);
  const doubt = `the ${name} gate fails on a copy of the work${said && `: ${said}`}`;
  return { level: 'none', couldNotRun: true, doubt };
}

function nameOfEvidence({ testFiles }: Changes, { ofTests, verified: [gate] }: Failures): string {
  if (!ofTests) return gate ? `verify: ${gate.command}` : 'the existing tests';
  const names = testFiles.flatMap(({ changed }) => changed.map(({ name }) => name));
  return `test: ${listOf(names.length > 0 ? names : testFiles.map(({ path }) => path), 3)}`;
}

function notTried({ work }: ProofInput, { sources }: Changes, { cut }: Found): string[] {
  const unparsed = sources.flatMap(({ parsed, path }) => (!parsed && work.read(path) !== undefined ? path : []));
  return [...(cut ? [cut] : []), ...(unparsed.length > 0 ? [`no breaks tried in ${listOf(unparsed, 3)}`] : [])];
}

/** In other languages, it is enough that a changed test file has the name. */
const isWritten = ({ work }: ProofInput, { testFiles }: Changes, name: string) =>
  testFiles.some(
    ({ tests, path }) => tests.length === 0 && work.read(path)?.includes(name.replace(/.*(?:::|#| > )/, '')),
  );

export async function tryEvidence(input: ProofInput, changes: Changes, copy: WorkCopy): Promise<Outcome> {
  const { gates, isRefactoring, signal, onProgress } = input;
  const [paths, began] = [await input.work.paths(), Date.now()];
  const cited = input.citations.flatMap((citation) => citedTest(citation) ?? []);
  const older = await readOlderTests(copy.root, paths, changes, cited, input.testGlobs);
  const changed = changes.sources.map(({ path }) => path);
  const evidence = new Evidence(new Trials(copy, paths, changed), changes, older);
  const suite = new Suite(evidence, changes, older, input);

  onProgress('running the evidence');
  const red = changes.testFiles.length > 0 || isRefactoring ? await suite.start() : undefined;
  if (red) return couldNotRun(red);
  const deadline = Date.now() + Math.max(MINUTE, input.roundMs ?? 0);

  onProgress('running it without the work');
  const failures = await failuresWithout(evidence, changes, suite, gates);
  const tests = failures.ofTests || isRefactoring ? suite.own : undefined;
  if (!tests && failures.verified.length === 0) return unshown(changes, whyNothingFails(changes, suite, gates));

  const run = suite.isUnprobed ? undefined : inSequence([...(tests ? [tests] : []), ...failures.runs]);
  const widen = () => suite.withOlder(deadline);
  const found: Found = run
    ? await findGaps({ evidence, changes, run, widen, began, deadline, signal, onProgress })
    : { gaps: [], noticed: [] };
  const hasRun = await suite.passedAmong(cited, deadline);

  let doubt: string | undefined;
  if (evidence.isFlaky || gates.some(({ status }) => status === 'flaky')) doubt = FLAKY;
  else if (!run) doubt = UNPROBED;
  else if (found.gaps.length === 0) doubt = await doubtAbout(evidence, run, found, failures);

  const hasPassed = (name: string) => hasRun(name) || isWritten(input, changes, name);
  const showing = { verified: failures.verified, whole: nameOfEvidence(changes, failures), hasPassed };
  return {
    level: doubt || found.gaps.length > 0 ? 'partial' : 'shown',
    doubt,
    unnoticed: found.gaps,
    noticed: found.noticed.length,
    notTried: notTried(input, changes, found),
    showing: doubt === FLAKY ? undefined : showing,
  };
}
