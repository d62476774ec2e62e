import type { Outline } from '../format.ts';
import { checklistOutline } from '../markdown/checklist.ts';
import { readEvidentFences, readPossibleFences } from '../markdown/fenced.ts';
import { findSections, sectionsOutline } from '../markdown/headings.ts';
import { findBoxes, findItems } from '../markdown/items.ts';
import { isUnderAny, type Line, scan } from '../markdown/lines.ts';
import { readSettings } from '../markdown/settings.ts';
import type { Source } from '../source.ts';

/** A `## Stories` heading with nothing under it. */
const emptyList = (lines: Line[]) =>
  lines.find(({ level, content, index }) => {
    const next = lines[index + 1];
    return (
      level > 0 && /^(?:(?:user )?stories|tasks)$/i.test(content) && (!next || (next.level > 0 && next.level <= level))
    );
  });

/** A file can hold several dialects at once, so the one with the most explicit done marker wins. */
export function read(source: Source): Outline {
  const lines = scan(source);
  const boxes = findBoxes(source.text, lines);
  const { tasks, certain } = findSections(source, lines, boxes);
  const heads = new Set([...tasks.map(({ head }) => head), ...boxes]);
  const settings = readSettings(lines, (line) => !heads.has(line) && !isUnderAny(line, heads));
  const withSettings = (fenced: Outline): Outline => ({
    ...fenced,
    project: fenced.project ?? settings.project,
    description: fenced.description ?? settings.description,
    branchName: fenced.branchName ?? settings.branchName,
    gates: fenced.gates.length > 0 ? fenced.gates : settings.gates,
  });

  const fenced = certain ? undefined : readEvidentFences(source, lines);
  if (fenced) {
    const ignored = boxes
      .slice(0, 1)
      .map(({ start }) => `${source.where(start)}: the stories are read from the JSON fence, so boxes are not tasks.`);
    return withSettings({ ...fenced, warnings: [...fenced.warnings, ...ignored] });
  }
  if (tasks.length > 0) return { ...settings, ...sectionsOutline(source, tasks), warnings: [] };
  const items = findItems(lines, boxes);
  if (items.length > 0) return { ...settings, ...checklistOutline(source, lines, items), warnings: [] };
  const possible = readPossibleFences(source, lines);
  if (possible) return withSettings(possible);
  const empty = emptyList(lines);
  if (empty) return { ...settings, ...sectionsOutline(source, [], empty), warnings: [] };
  throw source.fault(
    undefined,
    'no tasks found',
    'Write each as "- [ ] Title" or as a "### US-001: Title" heading, or turn prose into a plan with `ralph prd convert`.',
  );
}
