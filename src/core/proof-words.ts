// What `ralph prove` says.
import { formatDuration } from './duration.ts';
import { type Line, line } from './line.ts';
import { code, text } from './markdown.ts';
import { fallsShort, type Proof, placeOf } from './proof.ts';
import { capital, plural } from './text.ts';

const VERDICTS: Record<Proof['level'], string> = {
  shown: 'the tests show this work',
  exempt: 'no behaviour has changed',
  partial: 'the tests miss some of this work',
  none: 'nothing shows this work',
};

const factsOf = ({ noticed, notTried, ms }: Proof): string =>
  [noticed > 0 && `${plural(noticed, 'break')} noticed`, ...notTried, formatDuration(ms)].filter(Boolean).join(', ');

const sentence = (phrase: string) => `${capital(phrase)}.`;

function adviceOn({ level, couldNotRun }: Proof): string | undefined {
  if (couldNotRun) return 'See whether the tests pass at all, with: ralph check';
  if (level === 'none')
    return 'Add a test that fails without the work. If no behaviour has changed, add --refactoring.';
  return level === 'partial' ? 'Add tests that fail when these lines are wrong.' : undefined;
}

export function proofVerdictLines(proof: Proof): Line[] {
  const { level, doubt, unnoticed } = proof;
  const advice = adviceOn(proof);
  return [
    ...unnoticed.flatMap((gap) => [
      line('title', placeOf(gap)),
      ...(gap.code ? [line('output', gap.code)] : []),
      line('warning', gap.change),
    ]),
    line('title', `Proof: ${level}`),
    line(fallsShort(proof) ? 'bad' : 'good', sentence(doubt ?? VERDICTS[level])),
    line('quiet', factsOf(proof)),
    ...(advice ? [line('info', advice)] : []),
  ];
}

export function proofMarkdown(proof: Proof): string {
  const { level, doubt, unnoticed } = proof;
  const gaps = unnoticed.map(
    (gap) => `- ${code(placeOf(gap))}: ${text(gap.change)}${gap.code && `\n\n  ${code(gap.code)}`}`,
  );
  const blocks = [`## Proof: ${level}`, text(`${sentence(doubt ?? VERDICTS[level])} (${factsOf(proof)})`), ...gaps];
  return `${blocks.join('\n\n')}\n`;
}
