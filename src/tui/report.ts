import type { Concern, KeptAside, LandedStory, Report } from '../core/report.ts';
import { answerCommand, effortOf, factsOf, isOfLoop, outcomeOf, remainders } from '../core/report-words.ts';
import { TASK_STORY } from '../core/settings.ts';
import { oneLine, shellQuote } from '../core/text.ts';
import { commandRows, indented, lineRows } from './lines.ts';
import type { Page } from './output.ts';
import { heading, stateMark } from './progress.ts';
import { hang, type Row, type Style, span, stack } from './rows.ts';

const RISKS: Record<LandedStory['risk'], Style> = { high: 'red', medium: 'yellow', low: 'green' };

export function reportRows(report: Report, page: Page, now: number): Row[] {
  const { run, concerns, landed } = report;
  const { width } = page;
  const section = (title: string, blocks: Row[][]) =>
    blocks.length === 0 ? [] : [...hang([], title, { width, style: 'bold' }), ...stack(...blocks)];
  return stack(
    [
      ...heading(isOfLoop(report) ? { ...report, total: 0 } : report, width),
      ...lineRows(outcomeOf(run, now), width),
      ...(run ? hang([], effortOf(run, now), { width }) : []),
    ],
    section('Needs you', [
      ...concerns.map((concern) => concernRows(concern, page)),
      ...report.failedRequests.map((text) => hang([span('! ', 'red')], page.address(oneLine(text)), { width })),
      ...report.keptAside.map((kept) => keptRows(kept, width)),
    ]),
    section(
      'Landed, riskiest first',
      landed.map((story) => landedRows(story, width)),
    ),
    ...remainders(report).map(({ heading, ids }) => section(heading, [indented(ids.join(', '), 2, { width })])),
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

function concernRows({ id, title, state, reason, restore }: Concern, { width, address }: Page): Row[] {
  return [
    ...hang([stateMark(state)], oneLine(`${id} ${title}`), { width }),
    ...indented(`${state === 'blocked' ? 'Blocked' : 'Still open'}: ${reason}`, 2, { width, style: 'red' }),
    ...(state === 'blocked' ? offer('Answer it:', address(answerCommand(id)), width) : []),
    ...(restore ? offer('Restore its work:', restore, width) : []),
  ];
}

function landedRows(story: LandedStory, width: number): Row[] {
  const { id, title, commit, risk, flags, proof } = story;
  const facts = [commit?.slice(0, 7) ?? 'no commit', `${risk} risk`, ...factsOf(story)].join(', ');
  return [
    ...hang([span(risk === 'low' ? '✓ ' : '! ', RISKS[risk])], oneLine(`${id} ${title}`), { width }),
    ...indented(facts, 2, { width, style: 'dim' }),
    ...flags.flatMap((flag) => hang([span('  ! ', RISKS[risk])], flag, { width, style: RISKS[risk] })),
    ...proof.flatMap((fact) => hang([span('  ✓ ', 'green')], fact, { width })),
    ...screenshotRows(story.shown?.screenshots ?? [], width),
  ];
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
  const [riskiest] = report.landed.filter(({ commit }) => commit);
  if (!riskiest || isOfLoop(report)) return [];
  const id = riskiest.risk === 'low' ? 'ID' : shellQuote(riskiest.id);
  const [words, command] =
    report.total === 1 && riskiest.id === TASK_STORY
      ? ['Have it changed with:', 'ralph run --resume "REASON"']
      : ['Send a story back with:', `ralph story reject ${id} "REASON"`];
  return [...hang([], words, { width, style: 'dim' }), ...commandRows(address(command), width, 2)];
}
