// Finds, without a model, the faults that make a loop fail on a plan.
import { findCycle } from '../core/graph.ts';
import { BOILERPLATE } from '../core/identity.ts';
import type { Plan, Story } from '../core/plan.ts';
import { clip, oneLine } from '../core/text.ts';
import { SplicedPlan } from './plan.ts';

export interface Finding {
  story?: string;
  rule: string;
  message: string;
}

const MAX_CRITERIA = 20;
const MAX_WORDS = 700;

const SWEEPING =
  /^(?:build|implement|create|rewrite|refactor|redesign|migrate|port) (?:the |an? |our )?(?:entire|whole) |^(?:build|implement|rewrite|refactor|fix|do) everything\b|^(?:build|rewrite|refactor) the (?:app|application|backend|frontend|codebase|api)$/i;
const VAGUE =
  /\b(?:works?(?: (?:correctly|properly|well|fine|as expected)|$)|(?:looks?|feels?) (?:good|nice|great|right|professional)|(?:good|great|nice|better) (?:ux|ui|performance|user experience)|user[- ]friendly|intuitive|easy to use|is (?:fast|clean|robust|performant)$|handles? (?:all )?edge cases$|no bugs)/i;

const wordCount = (text: string) => text.split(/\s+/).length;
const quoted = (text: string) => `"${clip(oneLine(text), 60)}"`;

/** A long criterion, or one with a number, a name or a quote in it, has something to check. */
const isVague = (criterion: string) =>
  wordCount(criterion) <= 4 && !/[\d`'"/_(]|\p{Ll}\p{Lu}/u.test(criterion) && VAGUE.test(criterion.replace(/\.$/, ''));

function oversized({ title, description = '', criteria }: Story): string | undefined {
  const words = wordCount([description, ...criteria].join(' '));
  if (criteria.length > MAX_CRITERIA) return `has ${criteria.length} criteria`;
  if (words > MAX_WORDS) return `takes ${words} words to describe`;
  return SWEEPING.test(title) ? `asks to ${quoted(title)}` : undefined;
}

function lintStory(story: Story, { isChecklist }: { isChecklist: boolean }): Finding[] {
  const { id, title, description = '', criteria, verify } = story;
  const findings: Finding[] = [];
  const report = (rule: string, text: string) => findings.push({ story: id, rule, message: `${id} ${text}` });
  const size = oversized(story);
  if (size) report('oversized', `${size}, which may not fit one context window. Split it: ralph story split ${id}`);
  const vague = criteria.find(isVague);
  if (vague)
    report(
      'vague-criteria',
      `has the criterion ${quoted(vague)}, which cannot be checked. Say what one would see, run or measure.`,
    );
  // In a checklist the line itself is the criterion, so long as it says something.
  const saysEnough = isChecklist
    ? wordCount(`${title} ${description}`.trim()) > 2 || /[^\p{ASCII}]|[`./]/u.test(title)
    : wordCount(description) > 40;
  if (verify.length === 0 && criteria.every((text) => BOILERPLATE.test(text)) && !saysEnough) {
    report(
      'missing-criteria',
      'does not say when it is done. Add acceptance criteria of its own, or a verify command.',
    );
  }
  return findings;
}

/** These need the stories as they are written: `plan.stories` has already set them right. */
function lintIds(plan: SplicedPlan): Finding[] {
  return plan.stories.flatMap(({ id, state }, index) => {
    const declared = plan.entries[index]?.id ?? id;
    const found = (rule: string, text: string): Finding => ({ story: id, rule, message: `${id} ${text}` });
    const unknown = (state === 'open' ? plan.unknownDependencies(index) : []).map((reference) =>
      found('unknown-dependency', `depends on ${quoted(reference)}, which names no story. Correct or remove it.`),
    );
    if (declared === id) return unknown;
    return [found('duplicate-id', `repeats the id ${declared}. Give it an id of its own.`), ...unknown];
  });
}

/** The wording of finished stories no longer matters, so only open ones are judged. */
export function lintPlan(plan: Plan): Finding[] {
  const cycle = findCycle(plan.stories);
  const isChecklist = plan.stories.filter(({ criteria }) => criteria.length > 0).length * 2 < plan.stories.length;
  const message = `${cycle?.join(' → ')} is a cycle, so none can start. Remove one of these dependencies.`;
  return [
    ...(cycle ? [{ story: cycle[0], rule: 'cycle', message }] : []),
    ...(plan instanceof SplicedPlan ? lintIds(plan) : []),
    ...plan.stories.filter(({ state }) => state === 'open').flatMap((story) => lintStory(story, { isChecklist })),
  ];
}
