import { formatDuration } from '../../core/duration.ts';
import { type GateResult, isGreen } from '../../core/gate.ts';
import type { Evidence } from '../../core/outcome.ts';
import { flagsOf, proofOf } from '../../core/report.ts';
import { Icon } from './icons.tsx';
import { Card, capital, Output, Pill } from './parts.tsx';

export const Findings = ({ proof, flags }: { proof: string[]; flags: string[] }) => (
  <ul class="findings">
    {[...flags, ...proof].map((text, index) => (
      <li key={text} class={index < flags.length ? 'flag' : 'proof'}>
        <Icon name={index < flags.length ? 'alert' : 'check'} />
        {capital(text)}
      </li>
    ))}
  </ul>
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

export function EvidenceCard({ evidence }: { evidence: Evidence }) {
  return (
    <Card title="Evidence">
      <Findings proof={proofOf(evidence)} flags={flagsOf(evidence)} />
      {evidence.gates.map((gate) => (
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
      {evidence.review?.summary && <p class="quote">{evidence.review.summary}</p>}
    </Card>
  );
}
