import { mayBeCommand, nameGates, withoutBackticks } from '../commands.ts';
import type { Entry, Outline } from '../format.ts';
import { markersToWrite } from '../markers.ts';
import { ruleOut } from '../scope.ts';
import type { Source } from '../source.ts';
import { KEYS, stateOf } from '../words.ts';
import { findContainer } from './container.ts';
import { markersOf, readStory, skipFlagsOf } from './story.ts';
import { Style } from './style.ts';
import {
  type Field,
  fieldsOf,
  itemsOf,
  type List,
  type Mapping,
  type Node,
  textAt,
  textOf,
  type Value,
  type Writer,
} from './tree.ts';

const SETTINGS = ['project', 'global', 'metadata', 'meta', 'config', 'settings'];
const RUNNABLE = /^[a-zA-Z.[][^\s]*\s|^\.{0,2}\/|^(?:make|pytest|tsc|tox|jest|rspec|true|false)$/;

function gatesIn({ name, value }: Field): { name?: string; command: string }[] {
  const isTable = value.kind === 'map' && textAt(value, ['command']) === undefined;
  const rows = isTable ? value.fields : itemsOf(value).map((item) => ({ key: textAt(item, ['name']), value: item }));
  return rows.flatMap((row) => {
    const isText = row.value.kind === 'scalar' && typeof row.value.value === 'string';
    const command = withoutBackticks(isText ? textOf(row.value) : (textAt(row.value, ['command', 'cmd', 'run']) ?? ''));
    // A lone word, as in `"qualityGates": ["lint"]` or `{"coverage": "80%"}`, is a name or a setting.
    const runs = KEYS.command.includes(name) ? command !== '' : mayBeCommand(command) && RUNNABLE.test(command);
    return runs ? [{ name: row.key, command }] : [];
  });
}

/** JSON has no comments, so people write `{"_comment": "Phase 2"}`. */
const isComment = (item: Node) =>
  item.kind === 'map' && item.fields.length > 0 && item.fields.every(({ key }) => /^(?:[_#/]|\$?comment$)/.test(key));

/** Reads the plan in a JSON or YAML tree. */
export function outlineOf(source: Source, root: Node, writer: Writer): Outline {
  const { lists, finished, ruledOut, owner, path, warnings } = findContainer(source, root);
  function placeOf(list: List, item: Node) {
    if (item.kind === 'map') return { list, item };
    throw source.fault(
      item.start,
      'this story is not an object',
      'Give it a "title" and a "passes" key, or remove it.',
    );
  }
  const places = lists.flatMap((list) => list.items.flatMap((item) => (isComment(item) ? [] : placeOf(list, item))));
  let cached: Style | undefined;
  const style = () => (cached ??= new Style(places.map(({ item }) => item)));
  const write = (map: Mapping, field: Field, value: Value) =>
    field.inherited ? writer.insert(map, field.key, value) : writer.set(field.value, value);

  function entryOf({ list, item }: { list: List; item: Mapping }): Entry {
    const story = readStory(item);
    if (story.title === '') throw source.fault(item.start, 'this story has no title', 'Give it a "title".');
    if (finished.includes(list) && markersOf(item).length === 0) story.state = 'done';
    // Not a spread, which is several times slower, and this runs for every story at every read.
    return Object.assign<typeof story, Omit<Entry, keyof typeof story>>(story, {
      mark(state) {
        const markers = markersToWrite(markersOf(item));
        const unskipped = skipFlagsOf(item).flatMap((field) => write(item, field, false));
        if (markers.length === 0) return [...unskipped, ...writer.insert(item, ...style().newMarker(state))];
        const stale = markers.filter(({ word }) => stateOf(word) !== state);
        const marked = stale.flatMap((at) => write(at.owner, at.field, style().markerValue(state, at, at.field.value)));
        return [...unskipped, ...marked];
      },
      annotate(notes) {
        const [field] = fieldsOf(item, KEYS.notes);
        if (!field) return writer.insert(item, style().key(KEYS.notes) ?? 'notes', notes);
        return write(item, field, field.value.kind === 'list' ? notes.split('\n').filter(Boolean) : notes);
      },
      setDependencies: (references) =>
        fieldsOf(item, KEYS.dependsOn).flatMap((field, index) =>
          write(item, field, index === 0 ? references.map((id) => style().id(id)) : []),
        ),
    });
  }

  const holders = [root, ...(owner && owner !== root && !path.includes('[]') ? [owner] : [])];
  const settings = holders.flatMap((node) => [node, ...fieldsOf(node, SETTINGS).map(({ value }) => value)]);
  const setting = (names: string[]) => settings.map((node) => textAt(node, names)).find(Boolean);
  return {
    project: setting(KEYS.project),
    description: setting(['description', 'summary', 'overview', 'goal']),
    branchName: setting(['branchname']) ?? textAt(root, KEYS.branch),
    gates: nameGates(settings.flatMap((node) => fieldsOf(node, [...KEYS.gates, ...KEYS.command])).flatMap(gatesIn)),
    warnings,
    entries: places.map((place) => ruleOut(source, entryOf(place), ruledOut.get(place.list))),
    append: (story) => lists.slice(-1).flatMap((list) => writer.append(list, style().story(story))),
    replace(index, stories) {
      const [place, values] = [places[index], stories.map((story) => style().story(story))];
      return place ? writer.replace(place.list, place.item, values) : [];
    },
  };
}
