// One object of the tree as a story.
import { accepts, mayBeCommand, withoutBackticks } from '../commands.ts';
import type { Entry } from '../format.ts';
import { judgeMarkers, type Marker } from '../markers.ts';
import { agentNameIn, isNothing, KEYS, priorityOf, stateOf } from '../words.ts';
import { type Field, fieldsOf, flatten, itemsOf, type Mapping, type Node, textAt, textField, textOf } from './tree.ts';

export const LABELS = [...KEYS.title, ...KEYS.description, 'userstory', 'requirement', 'goal'];
const MARKERS = [...KEYS.flag, ...KEYS.status];
const CHECKS = [...KEYS.check, ...KEYS.command];
const COMMANDS = [...KEYS.command, 'command', 'cmd', 'run'];
/** An `engine` or a `model` may as well be the product's, so the agent reads it too. */
const KNOWN = new Set([...Object.values({ ...KEYS, engine: [], model: [] }).flat(), ...COMMANDS]);
/** What tools and agents record about a story, as opposed to what is asked of it. */
const RECORD =
  /^[_$]|(?:[a-z]At|[_-]at|[dD]ate|[cC]ount|[rR]esults?|[eE]vidence|[sS]tatus|[mM]et)$|^(?:completion|completed|verified|last|created|updated|started|attempts|retries|commit|assignee|estimate)/;
const LIKE_CRITERIA =
  /criteri|^acceptance|^done(?:when|if|means|condition|definition)|ofdone|^dod$|^ac$|^success|^expected|^mustpass|^exitcondition/;

/** The fields under keys that Ralph has no meaning for. The user wrote them for whoever does the story. */
const otherFields = (story: Mapping): Field[] =>
  story.fields.filter(({ key, name }) => !KNOWN.has(name) && !RECORD.test(key));

const isCriteria = ({ name, value }: Field): boolean =>
  LIKE_CRITERIA.test(name) && (value.kind !== 'scalar' || typeof value.value === 'string');

const labelled = ({ key }: Field, text: string): string => `${key}:${text.includes('\n') ? '\n' : ' '}${text}`;

function extraOf(story: Mapping): string | undefined {
  const fields = otherFields(story).filter((field) => !isCriteria(field) && flatten(field.value) !== '');
  return fields.map((field) => labelled(field, flatten(field.value))).join('\n') || undefined;
}

export interface FieldMarker extends Marker {
  field: Field;
  /** The object that holds it: the story, or its `status: {state: "todo"}`. */
  owner: Mapping;
}

export function markersOf(owner: Mapping): FieldMarker[] {
  return fieldsOf(owner, MARKERS).flatMap((field) => {
    if (field.value.kind === 'map' && KEYS.status.includes(field.name)) return markersOf(field.value);
    return field.value.kind === 'scalar' ? [{ key: field.key, word: textOf(field.value), field, owner }] : [];
  });
}

export const skipFlagsOf = (story: Mapping): Field[] =>
  fieldsOf(story, KEYS.skip).filter(({ value }) => stateOf(textOf(value)) === 'done');

/** A criterion or a sub-task can be an object. Its own done key is not part of its text. */
function criterionOf(node: Node): string {
  if (node.kind !== 'map') return flatten(node);
  const labels = fieldsOf(node, [...LABELS, 'criterion', 'step']).map(({ value }) => textOf(value));
  const rest = { ...node, fields: node.fields.filter(({ name }) => !MARKERS.includes(name)) };
  return labels.filter(Boolean).join(': ') || flatten(rest);
}

function checksOf(story: Mapping): Pick<Entry, 'criteria' | 'verify' | 'warnings'> {
  const fields = [...fieldsOf(story, KEYS.criteria), ...otherFields(story).filter(isCriteria)];
  const items = fields.flatMap(({ value }) => itemsOf(value));
  const criteria = items.map(criterionOf);
  const verify: string[] = [];
  const warnings: string[] = [];
  for (const { name, value } of fieldsOf(story, CHECKS)) {
    for (const item of itemsOf(value)) {
      const text = textAt(item, COMMANDS) ?? criterionOf(item);
      const command = withoutBackticks(text);
      const runs = item.kind === 'map' ? textAt(item, COMMANDS) && mayBeCommand(command) : accepts(name, command);
      if (runs) verify.push(command);
      else if (text !== '' && !(item.kind === 'scalar' && typeof item.value === 'boolean')) {
        criteria.push(text);
        if (name === 'verify') warnings.push(PROSE_IN_VERIFY);
      }
    }
  }
  for (const item of items) verify.push(textAt(item, KEYS.command) ?? '');
  return { criteria: criteria.filter(Boolean), verify: verify.filter(Boolean), warnings: warnings.slice(0, 1) };
}

const PROSE_IN_VERIFY =
  'has a "verify" that reads as prose, so it is a criterion and is not run. If it is a command, name the key "verifyCommand".';

const NO_PATH_IN_ALLOW = 'has an "allow" that is no path, which is ignored. Name the gate files that it may change.';

function referencesOf({ value }: Field): string[] {
  const texts =
    value.kind === 'scalar'
      ? textOf(value).split(',')
      : itemsOf(value).map((item) => textAt(item, KEYS.id) ?? textOf(item));
  return texts.map((text) => text.trim()).filter((text) => !isNothing(text) && text !== 'false');
}

function descriptionOf(story: Mapping, label: Field | undefined): string | undefined {
  const paragraphs = [...fieldsOf(story, KEYS.description), ...fieldsOf(story, KEYS.context)].map((field) => {
    const text = field === label ? '' : flatten(field.value);
    if (text === '' || KEYS.description.includes(field.name)) return text;
    return labelled(field, text);
  });
  return paragraphs.filter(Boolean).join('\n\n') || undefined;
}

export function readStory(story: Mapping): Omit<Entry, 'mark' | 'annotate' | 'setDependencies'> {
  const id = textAt(story, KEYS.id);
  const label = textField(story, LABELS);
  const judged = judgeMarkers(markersOf(story));
  const checks = checksOf(story);
  const rank = textAt(story, KEYS.priority);
  const priority = rank === undefined ? undefined : priorityOf(rank);
  const unranked = rank !== undefined && priority === undefined;
  const notes = fieldsOf(story, KEYS.notes)[0];
  const allow = fieldsOf(story, KEYS.allow).flatMap(({ value }) => itemsOf(value));
  const paths = allow.filter((item) => item.kind === 'scalar' && typeof item.value === 'string').map(textOf);
  return {
    id,
    offset: story.start,
    title: textOf(label?.value) || id || checks.criteria[0] || '',
    description: descriptionOf(story, label),
    criteria: checks.criteria,
    extra: extraOf(story),
    verify: checks.verify,
    allow: paths.filter(Boolean),
    engine: agentNameIn(textAt(story, KEYS.engine)),
    model: agentNameIn(textAt(story, KEYS.model)),
    importedFrom: textAt(story, KEYS.importedFrom),
    conflicted: judged.conflicted,
    state: judged.state === 'open' && skipFlagsOf(story).length > 0 ? 'skipped' : judged.state,
    priority,
    dependsOn: fieldsOf(story, KEYS.dependsOn).flatMap(referencesOf),
    notes: (notes && flatten(notes.value)) || undefined,
    warnings: [
      ...judged.warnings,
      ...checks.warnings,
      ...(paths.length < allow.filter(flatten).length ? [NO_PATH_IN_ALLOW] : []),
      ...(unranked ? [`has the priority "${rank}", which is ignored. Use a number, or high, medium or low.`] : []),
    ],
  };
}
