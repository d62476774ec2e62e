// Finds the stories in a tree: by the name of their list first, since decoys have done keys too.

import { rulesOut } from '../scope.ts';
import type { Source } from '../source.ts';
import { KEYS, stateOf } from '../words.ts';
import { fieldsOf, type List, type Node, textAt } from './tree.ts';

const STRONG = ['userstories', 'stories', 'tasks'];
const WEAK = ['features', 'items', 'requirements', 'backlog', 'todos', 'todo', 'issues', 'tickets', 'priorities'];
const NAMES = [...STRONG, ...WEAK];
const SET_ASIDE = /^(?:archive|example|sample|template|mock)/;
const MARKERS = [...KEYS.flag, ...KEYS.status];
const MAX_DEPTH = 6;

export interface Container {
  /** `phases[].tasks` */
  path: string;
  name: string;
  depth: number;
  /** Several where the stories come in groups. */
  lists: List[];
  /** The groups that are named like `completed`, whose stories need no done key. */
  finished: List[];
  /** The groups that are named like `out of scope`, each with that name. */
  ruledOut: Map<List, string>;
  /** The object that holds the first list, where the plan's own settings may be. */
  owner?: Node;
}

const hasMarkers = (list: List) => list.items.some((item) => fieldsOf(item, MARKERS).length > 0);
const holdsObjects = (node: Node) => node.kind === 'list' && node.items.some((item) => item.kind === 'map');
const sizeOf = ({ lists }: Container) => lists.reduce((sum, list) => sum + list.items.length, 0);

/** Whether an item, such as a phase or an epic, only groups the stories in a list of its own. */
function isGroup(item: Node, listIsNamed: boolean): boolean {
  if (listIsNamed && fieldsOf(item, KEYS.flag).length > 0) return false;
  const isMarked = fieldsOf(item, MARKERS).length > 0;
  return fieldsOf(item, NAMES).some(({ name, value }) => {
    if (value.kind !== 'list' || !holdsObjects(value)) return false;
    const isStrong = STRONG.includes(name);
    return hasMarkers(value) ? isStrong || !isMarked || !listIsNamed : isStrong && (!isMarked || !listIsNamed);
  });
}

function candidates(root: Node): Container[] {
  const found = new Map<string, Container>();
  function visit(
    node: Node,
    place: Omit<Container, 'lists' | 'finished' | 'ruledOut'>,
    group = '',
    ruling?: string,
  ): void {
    const { path, name, depth } = place;
    if (depth > MAX_DEPTH || node.kind === 'scalar' || SET_ASIDE.test(name)) return;
    if (node.kind === 'map') {
      for (const child of node.fields) {
        // In `tasks: {high: [...], low: [...]}` the inner keys only name groups.
        const groups = NAMES.includes(name) && !NAMES.includes(child.name) && holdsObjects(child.value);
        const step = groups ? { path: `${path}.*`, name } : { path: `${path}.${child.key}`, name: child.name };
        const names = [groups && child.key.replace(/(?<=[a-z])(?=[A-Z])/g, ' '), depth > 0 && textAt(node, KEYS.title)];
        const by = ruling ?? (names.find((text) => text && rulesOut(text)) || undefined);
        visit(child.value, { ...step, depth: depth + 1, owner: node }, groups ? child.name : '', by);
      }
      return;
    }
    const named = depth === 0 || NAMES.includes(name);
    const wraps = !STRONG.includes(name) && node.items.some((item) => isGroup(item, named));
    // Deep in a file, a `status` could be anything's, and only `passes` gives a list of stories away.
    const isEvident = () =>
      depth === 1 ? hasMarkers(node) : node.items.some((item) => fieldsOf(item, ['passes']).length > 0);
    if (!wraps && (named ? node.items.length === 0 || holdsObjects(node) : isEvident())) {
      const container: Container = found.get(path) ?? { ...place, lists: [], finished: [], ruledOut: new Map() };
      container.lists.push(node);
      if (stateOf(group) === 'done') container.finished.push(node);
      if (ruling) container.ruledOut.set(node, ruling);
      found.set(path, container);
    } else {
      for (const item of node.items) visit(item, { path: `${path}[]`, name: '', depth: depth + 1 }, '', ruling);
    }
  }
  visit(root, { path: '', name: '', depth: 0 });
  return [...found.values()];
}

function score(container: Container, current = 'master'): number {
  const { name, depth, lists, path } = container;
  const rank = NAMES.indexOf(name);
  const byName = rank < 0 ? 0 : (STRONG.includes(name) ? 60 : 30) - rank;
  const byContent = sizeOf(container) === 0 ? -10 : lists.some(hasMarkers) ? 35 : 0;
  // Task Master keeps a list for each tag, and works on `master` unless told otherwise.
  const byTag = path !== `.${current}.tasks` ? 0 : current === 'master' ? 40 : 100;
  return byName + byContent + (depth <= 1 ? 20 : 0) + byTag;
}

export function findContainer(source: Source, root: Node): Container & { warnings: string[] } {
  const current = source.list ?? textAt(root, ['currenttag', 'activetag']);
  const ranked = candidates(root)
    .map((container) => ({ container, score: score(container, current) }))
    .sort((a, b) => b.score - a.score);
  const [first, second] = ranked;
  if (!first) {
    throw source.fault(
      root.start,
      'no list of stories found',
      'Put them under "userStories", each as an object: {"id": "US-001", "title": "...", "passes": false}.',
    );
  }
  const best = first.container;
  const shown = ({ path }: Container) => `"${path.replace(/^\./, '')}"`;
  if (current && best.depth === 2 && best.name === 'tasks' && best.path !== `.${current}.tasks`) {
    throw source.fault(
      undefined,
      `there is no list for the current tag "${current}"`,
      'Choose another: task-master use-tag TAG',
    );
  }
  const twin = best.path.includes('*') || best.path.includes('[]') ? undefined : best.lists[1];
  const rival = twin ? best : second?.score === first.score && sizeOf(best) > 0 ? second.container : undefined;
  if (rival) {
    const problem = `both ${shown(best)} and ${shown(rival)} could be the list of stories`;
    throw source.fault((twin ?? rival.lists[0])?.start, problem, 'Merge them, or move one to a file of its own.');
  }
  source.checkCount(sizeOf(best));
  const warnings = ranked
    .map(({ container }) => container)
    .filter((other) => other !== best && NAMES.includes(other.name) && other.lists.some(hasMarkers))
    .map((other) => `${source.file}: the stories are read from ${shown(best)}; ${shown(other)} is left alone.`);
  return { ...best, warnings };
}
