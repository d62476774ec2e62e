import type { LandedStory } from '../core/landed-story.ts';
import {
  commitsOf,
  describeEffort,
  filesOf,
  HEADINGS,
  originOf,
  outcomesOf,
  remarksOf,
  shortHash,
  warningsOf,
  withWarnings,
} from '../core/landed-words.ts';
import { line } from '../core/line.ts';
import type { Criterion } from '../core/proof.ts';
import type { BranchCommit, Concern, KeptAside, Report } from '../core/report.ts';
import { answerCommand, factsOf, isOfLoop, remainders, storyArguments } from '../core/report-words.ts';
import { TASK_STORY } from '../core/settings.ts';
import { oneLine } from '../core/text.ts';
import { commandRows, indented, lineRows } from './lines.ts';
import type { Page } from './output.ts';
import { heading, stateMark } from './progress.ts';
import { hang, type Row, type Style, span, stack } from './rows.ts';

const RISKS: Record<LandedStory['risk'], Style> = { high: 'red', medium: 'yellow', low: 'green' };

export function reportRows(report: Report, page: Page, now: number): Row[] {
  const { effort, concerns, landed, commits } = report;
  const { width } = page;
  const section = (title: string, blocks: Row[][]) =>
    blocks.length === 0 ? [] : [...hang([], title, { width, style: 'bold' }), ...stack(...blocks)];
  return stack(
    [
      ...heading(isOfLoop(report) ? { ...report, total: 0 } : report, width),
      ...outcomesOf(report, now).flatMap((outcome) => lineRows(outcome, width)),
      ...(effort ? hang([], describeEffort(effort), { width }) : []),
    ],
    section(HEADINGS.needs, [
      ...concerns.map((concern) => concernRows(concern, report, page)),
      ...report.failedRequests.map((text) => hang([span('! ', 'red')], page.address(oneLine(text)), { width })),
      ...report.keptAside.map((kept) => keptRows(kept, width)),
    ]),
    section(
      HEADINGS.warnings,
      withWarnings(report).map((story) => warningRows(story, width)),
    ),
    section(
      HEADINGS.landed,
      landed.map((story) => landedRows(story, width)),
    ),
    ...remainders(report).map(({ heading, ids }) => section(heading, [indented(ids.join(', '), 2, { width })])),
    section(HEADINGS.commits, commits.length > 0 ? [commits.flatMap((commit) => commitRows(commit, width))] : []),
    adviceRows(report, page),
  );
}

const offer = (words: string, command: string, width: number) => [
  ...indented(words, 2, { width, style: 'dim' }),
  ...commandRows(command, width, 2),
];

const keptRows = ({ text, restore, discard }: KeptAside, width: number): Row[] => [
  ...hang([span('! ', 'yellow')], oneLine(text), { width }),
  ...offer('Bring yours back:', restore, width),
  ...offer('Or let it go:', discard, width),
];

function concernRows(concern: Concern, report: Report, { width, address }: Page): Row[] {
  const { id, title, state, reason, restore } = concern;
  return [
    ...hang([stateMark(state)], oneLine(`${id} ${title}`), { width }),
    ...indented(`${state === 'blocked' ? 'Blocked' : 'Still open'}: ${reason}`, 2, { width, style: 'red' }),
    ...(state === 'blocked' ? offer('Answer it:', address(answerCommand(concern, report)), width) : []),
    ...(restore ? offer('Restore its work:', restore, width) : []),
  ];
}

function warningRows(story: LandedStory, width: number): Row[] {
  const style = story.risk === 'high' ? 'red' : 'yellow';
  return [
    ...hang([], oneLine(`${story.id} ${story.title}`), { width }),
    ...warningsOf(story).flatMap((warning) => hang([span('  ! ', style)], oneLine(warning), { width, style })),
  ];
}

const criterionRows = ({ text, state, by }: Criterion, width: number): Row[] => [
  ...hang([state === 'shown' ? span('  ✓ ', 'green') : span('  ○ ', 'yellow')], oneLine(text), { width }),
  ...indented(oneLine(by ?? 'not shown'), 4, { width, style: by ? 'dim' : 'yellow' }),
];

function landedRows(story: LandedStory, width: number): Row[] {
  const { id, title, risk, criteria, proof } = story;
  const facts = [commitsOf(story), `${risk} risk`, ...factsOf(story)].join(', ');
  const files = filesOf(story);
  return [
    ...hang([span(risk === 'low' ? '✓ ' : '! ', RISKS[risk])], oneLine(`${id} ${title}`), { width }),
    ...indented(facts, 2, { width, style: 'dim' }),
    ...criteria.flatMap((criterion) => criterionRows(criterion, width)),
    ...proof.flatMap((fact) => hang([span('  ✓ ', 'green')], fact, { width })),
    ...remarksOf(story).flatMap(([who, text]) =>
      lineRows(line('speech', `${who}: ${text.replace(/\n+/g, '\n')}`), width),
    ),
    ...(files ? indented(oneLine(files), 2, { width, style: 'dim' }) : []),
    ...screenshotRows(story.shown?.screenshots ?? [], width),
  ];
}

function commitRows(commit: BranchCommit, width: number): Row[] {
  const origin = commit.stories.length === 1 && !commit.reverted ? '' : ` (${originOf(commit)})`;
  return hang([span(`  ${shortHash(commit.commit)} `, 'dim')], oneLine(commit.subject + origin), { width });
}

function screenshotRows(files: readonly string[], width: number): Row[] {
  const [folder] = /^.*\//.exec(files[0] ?? '') ?? [];
  // Where lines stay whole, each is a path to open.
  const lines = width === Infinity ? files : files.map((file) => file.slice(folder?.length));
  const heading = width === Infinity ? 'Screenshots:' : `Screenshots, in ${folder}`;
  return folder
    ? [
        ...indented(heading, 2, { width, style: 'dim' }),
        ...lines.flatMap((text) => indented(text, 4, { width, style: 'dim' })),
      ]
    : [];
}

function adviceRows(report: Report, { width, address }: Page): Row[] {
  const standing = report.landed.filter(({ commit, former, inBase }) => commit && !former && !inBase);
  const riskiest = standing.find(({ id, plan }) => plan || id !== TASK_STORY) ?? standing[0];
  if (!riskiest || isOfLoop(report) || report.mergedInto) return [];
  const story = storyArguments(riskiest.risk === 'low' ? { ...riskiest, id: 'ID' } : riskiest, report);
  const [words, command] =
    !riskiest.plan && riskiest.id === TASK_STORY
      ? ['Have it changed with:', 'ralph run --resume "REASON"']
      : ['Send a story back with:', `ralph story reject ${story} "REASON"`];
  return [...hang([], words, { width, style: 'dim' }), ...commandRows(address(command), width, 2)];
}
