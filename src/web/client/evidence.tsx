import { formatDuration } from '../../core/duration.ts';
import { type GateResult, isGreen } from '../../core/gate.ts';
import type { LandedStory } from '../../core/landed-story.ts';
import { filesOf, remarksOf, warningsOf } from '../../core/landed-words.ts';
import type { Report } from '../../core/report.ts';
import { capital } from '../../core/text.ts';
import { Icon } from './icons.tsx';
import { Card, Output, Pill } from './parts.tsx';

/** A path keeps its case. */
const sentence = (text: string) => (/^\S*[./]\w/.test(text) ? text : capital(text));

/** In the order of the tally. */
const LEVELS = {
  shown: ['good', 'shown'],
  partial: ['warning', 'partly shown'],
  none: ['bad', 'not shown'],
  exempt: ['quiet', 'exempt from proof'],
  off: ['quiet', 'not put to proof'],
} as const;

const levelOf = ({ shown }: LandedStory) => shown?.level ?? 'off';

export function ProofPill({ story }: { story: LandedStory }) {
  const [tone, word] = LEVELS[levelOf(story)];
  return <Pill tone={tone}>{capital(word)}</Pill>;
}

export function ProofTally({ report: { landed, unverified } }: { report: Report }) {
  const counts = [
    ...Object.entries(LEVELS).map(([level, [tone, word]]) => {
      return { tone, word, count: landed.filter((story) => levelOf(story) === level).length };
    }),
    { tone: 'warning', word: 'with no evidence', count: unverified.length },
  ].filter(({ count }) => count > 0);
  if (counts.length === 0) return null;
  return (
    <p class="pills">
      {counts.map(({ tone, word, count }) => (
        <Pill key={word} tone={tone}>
          {count} {word}
        </Pill>
      ))}
    </p>
  );
}

export const Warnings = ({ story }: { story: LandedStory }) => (
  <ul class="findings">
    {warningsOf(story).map((text) => (
      <li key={text} class="flag">
        <Icon name="alert" />
        {sentence(text)}
      </li>
    ))}
  </ul>
);

/** Its criteria, what else speaks for it, and what was said of it. */
export const Shown = ({ story }: { story: LandedStory }) => (
  <>
    <ul class="findings">
      {story.criteria.map(({ text, state, by }, index) => (
        <li key={index} class={state === 'shown' ? 'proof' : 'unshown'}>
          <Icon name={state === 'shown' ? 'check' : 'dash'} />
          <span>
            {text}
            <small>{by ?? <b>Not shown</b>}</small>
          </span>
        </li>
      ))}
      {story.proof.map((text) => (
        <li key={text} class="proof">
          <Icon name="check" />
          {capital(text)}
        </li>
      ))}
    </ul>
    {remarksOf(story).map(([who, text], index) => (
      <p key={index} class="quote">
        <b>{who}:</b> {text}
      </p>
    ))}
    {story.files.length > 0 && <small>{filesOf(story)}</small>}
  </>
);

function toneOf(gate: Pick<GateResult, 'status'>) {
  if (gate.status === 'flaky') return 'warning';
  return isGreen(gate) ? 'good' : 'bad';
}

export const GatePills = ({ gates }: { gates: Pick<GateResult, 'name' | 'status'>[] }) => (
  <p class="pills">
    {gates.map((gate, index) => (
      <Pill key={index} tone={toneOf(gate)}>
        {gate.name} {gate.status}
      </Pill>
    ))}
  </p>
);

export function EvidenceCard({ story }: { story: LandedStory }) {
  // A commit tells only how each gate did.
  const gates = story.evidence.gates.filter(({ command }) => command);
  return (
    <Card title="Evidence" aside={<ProofPill story={story} />}>
      {warningsOf(story).length > 0 && <Warnings story={story} />}
      <Shown story={story} />
      {gates.map((gate) => (
        <div key={gate.name} class="gate">
          <div class="spread">
            <span class="what">
              <b>{gate.name}</b> <code>{gate.command}</code>
            </span>
            <small class="clock">{formatDuration(gate.ms)}</small>
            <Pill tone={toneOf(gate)}>{gate.status}</Pill>
          </div>
          {gate.output && <Output text={gate.output} />}
        </div>
      ))}
    </Card>
  );
}
