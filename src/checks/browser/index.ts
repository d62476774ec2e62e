// Looks at the app with the work and without it, and holds only the difference against the work.
import fs from 'node:fs';
import { look } from '../../browser/index.ts';
import {
  type Errand,
  isInterface,
  type Look,
  type Obstacle,
  pictureBefore,
  type Seen,
  type Visit,
} from '../../core/browser.ts';
import type { BrowserInput, WorkCopy } from '../../core/check.ts';
import { SECOND } from '../../core/duration.ts';
import { slug } from '../../core/text.ts';
import { isTestFile } from '../weakening/paths.ts';
import { addFiles, hasLostLines, helpersOf, isInChecksFolder, reachesFiles } from './files.ts';
import { brokenApp, changedCheck, failedCheck, idleCheck, notLooked, pageError } from './findings.ts';

const PROSE = /(?:^|\/)(?:README|CHANGELOG|AGENTS|CLAUDE|CONTRIBUTING|LICENSE)[^/]*$|^\.(?:github|ralph)\//;
const LEAST_PATIENCE_MS = 2 * SECOND;

/** Hashes, ids, times and line numbers differ from one visit to the next. */
const gistOf = (error: string) => error.replace(/[\w-]*\d[\w-]*/g, '#');

/** The work's own dependencies may not work from another folder, so an app that fails gets them installed. */
async function lookAt(
  { withCopy }: Pick<BrowserInput, 'withCopy'>,
  commit: string,
  use: (copy: WorkCopy) => Promise<Look>,
) {
  const borrowed = await withCopy(commit, false, use);
  const isAboutDependencies = /symlink|node_modules|site-packages/i.test(borrowed.obstacle?.output ?? '');
  return isAboutDependencies
    ? { ...(await withCopy(commit, true, use)), isInstalled: true }
    : { ...borrowed, isInstalled: false };
}

/** Why the app cannot be looked at as this commit has it. */
export const tryApp = async (
  input: Pick<BrowserInput, 'app' | 'withCopy'>,
  commit: string,
): Promise<Obstacle | undefined> =>
  (await lookAt(input, commit, (copy) => look(copy, { app: input.app, errands: [] }, ''))).obstacle;

function isSameFile(one: string, other: string): boolean {
  return fs.existsSync(other) && fs.readFileSync(one).equals(fs.readFileSync(other));
}

export async function checkInBrowser(input: BrowserInput): Promise<Seen> {
  const { app, base, work, paths, folder, testGlobs } = input;
  const [inBase, inWork] = [new Set(await base.paths()), new Set(await work.paths())];
  const landed = input.landed.filter((file) => inBase.has(file));
  const named = [...new Set(input.cited)].filter((file) => paths.includes(file) || !landed.includes(file));
  const cited = named.filter((file) => inWork.has(file));
  const old = landed.filter((file) => inWork.has(file) && !cited.includes(file));
  const seen: Seen = {
    findings: [],
    evidence: [],
    passed: [],
    // An agent may cite the screen itself by mistake.
    checks: [...landed, ...cited.filter(isInChecksFolder), ...helpersOf(input, [...landed, ...cited])],
    scripts: [],
    screenshots: [],
    hasLooked: false,
  };
  const { findings } = seen;
  findings.push(
    ...landed.flatMap((file) => (paths.includes(file) ? changedCheck(file, !inWork.has(file)) : [])),
    ...helpersOf(input, landed).flatMap((file) =>
      hasLostLines(input, file) ? changedCheck(file, !inWork.has(file)) : [],
    ),
    ...named.flatMap((file) => (inWork.has(file) ? [] : idleCheck(file, 'it is not in the commit'))),
  );
  const isWanted = cited.length > 0 || input.isAskedFor;
  if (!isWanted && paths.every((file) => PROSE.test(file) || isTestFile(file, testGlobs))) return seen;

  const errandOf = (check: string): Errand => ({
    check,
    isOld: old.includes(check),
    picture: slug(check.replace(/\.\w+$/, '')),
    isSpec: /\.(?:spec|test|e2e)\.\w+$/.test(check) && !/export default/.test(work.read(check) ?? ''),
  });
  const own = cited.map(errandOf);
  // A check ends on the page that the story is about. Without one, the first page is all that Ralph knows of.
  const errands: Errand[] = [
    { picture: own.some(({ isSpec }) => !isSpec) ? undefined : 'first-page' },
    ...own,
    ...old.map(errandOf),
  ];
  const labelled = (when: string) => (errand: Errand) => ({
    ...errand,
    picture: errand.picture && `${errand.picture}-${when}`,
  });
  const after = await lookAt(input, work.commit, (copy) =>
    look(copy, { app, errands: errands.map(labelled('after')) }, folder),
  );
  if (input.signal.aborted) return seen;
  if (after.obstacle) {
    const isWorksFault = after.obstacle.cause === 'app' && !(await tryApp(input, base.commit));
    findings.push((isWorksFault ? brokenApp : notLooked)(after.obstacle));
    return seen;
  }

  const pairs = errands.map((errand, index) => ({ errand, visit: after.visits[index] as Visit }));
  const again = pairs.filter(
    ({ errand, visit }) => (errand.picture && !errand.isOld) || visit.failure || visit.errors.length > 0,
  );
  // A check that fails early without the work does not get to every page, and so not to the errors that those had before.
  const pages = new Set(
    pairs.flatMap(({ errand, visit }) => (errand.check && visit.errors.length > 0 ? visit.pages : [])),
  );
  const baseErrands = [
    ...again.map(({ errand, visit }) => ({
      ...labelled('before')(errand),
      isOnce: true,
      isOld: false,
      patienceMs: visit.failure ? undefined : Math.max(LEAST_PATIENCE_MS, 2 * visit.ms),
    })),
    ...[...pages].map((page) => ({ page, isOnce: true })),
  ];
  const before = await input.withCopy(base.commit, after.isInstalled, (copy) => {
    addFiles(input, copy.root, [...cited, ...helpersOf(input, cited)]);
    return look(copy, { app, errands: baseErrands, orBlank: true }, folder);
  });
  if (before.obstacle) return { ...seen, findings: [...findings, notLooked(before.obstacle)] };

  const noise = new Set(before.visits.flatMap(({ errors }) => errors.map(gistOf)));
  for (const pair of pairs) {
    const {
      errand: { check },
      visit,
    } = pair;
    const earlier = before.visits[again.indexOf(pair)];
    const error =
      visit.errors.find((one) => !noise.has(gistOf(one))) ?? (!check && !earlier?.failure ? visit.failure : undefined);
    for (const one of visit.errors) noise.add(gistOf(one));
    if (error) findings.push(pageError(error, visit));
    if (!check) continue;
    if (visit.pages.length > 0) seen.checks.push(check);
    if (cited.includes(check)) seen.scripts.push(...visit.scripts);
    const isOld = old.includes(check);
    const idle = isOld
      ? visit.failure && earlier?.failure && 'it failed before this story too'
      : !visit.failure &&
        (whyIdle(visit, earlier) ?? ((await reachesFiles(input, check)) && 'it reads files or starts programs'));
    if (idle) findings.push(idleCheck(check, idle));
    else if (visit.failure) findings.push(failedCheck(check, visit, isOld));
    else if (!visit.isFlaky) seen.passed.push(check);
  }

  const pictures = [...before.visits, ...after.visits].flatMap(({ screenshots }) => screenshots);
  const looksTheSame = after.visits.every(({ screenshots }) =>
    screenshots.every((file) => isSameFile(file, pictureBefore(file))),
  );
  const areWanted = isWanted || !looksTheSame || findings.length > 0 || paths.some(isInterface);
  if (!areWanted) for (const file of pictures) fs.rmSync(file);
  return {
    ...seen,
    evidence: cited.filter((file) => seen.passed.includes(file)),
    screenshots: areWanted ? pictures : [],
    hasLooked: true,
  };
}

/** Why a check that passes is no evidence. */
function whyIdle(visit: Visit, without: Visit | undefined): string | undefined {
  if (visit.isFlaky) return 'it is flaky';
  if (visit.pages.length === 0) return 'it opens no page of the app';
  if (without?.isUnloaded) return 'without the work it cannot even be loaded';
  return without?.failure ? undefined : 'it also passes without the work';
}
