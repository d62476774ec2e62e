import fs from 'node:fs';
import path from 'node:path';
import { type Line, line } from '../../core/line.ts';
import { plural } from '../../core/text.ts';
import { writeAtomic } from '../../sys/files.ts';
import { sha256 } from '../../sys/hash.ts';
import { readInput } from '../../sys/input.ts';
import { packageFile } from '../../sys/package.ts';
import { keepCopy } from './backup.ts';

/** Between them, these two are read by nearly every agent CLI. */
const HOMES = ['.agents/skills', '.claude/skills'];

/** An installed skill ends with the hash of its text, which tells an older version from one that the user edited. */
const STAMP = /\n<!-- Installed by Ralph \((\w+)\)\. `ralph update-skills` keeps your edits\. -->\n*$/;
/** A formatter's changes are no edit. */
const gist = (text: string) => text.replace(/[\s-]/g, '');
const hashOf = (text: string) => sha256(gist(text), 12);
const stamped = (text: string) =>
  `${text}\n<!-- Installed by Ralph (${hashOf(text)}). \`ralph update-skills\` keeps your edits. -->\n`;

const shipped = (skill: string) => fs.readFileSync(packageFile('skills', skill, 'SKILL.md'), 'utf8');

/** The text under one `##` heading of a skill. Ralph's own prompts are made of these, so the two cannot drift apart. */
export function skillSection(skill: string, heading: string): string {
  const sections = shipped(skill).match(/^## (?:```[\s\S]*?```|(?!^## )[\s\S])*/gm) ?? [];
  const title = `## ${heading}\n`;
  const section = sections.find((each) => each.startsWith(title));
  if (!section) throw new Error(`The skill ${skill} has no section "${heading}".`);
  return section.slice(title.length).trim();
}

export interface SkillFile {
  /** From the folder that they were installed in. */
  file: string;
  /** `kept` is a file that the user edited, and `replaced` one that was overwritten all the same. */
  outcome: 'installed' | 'updated' | 'current' | 'kept' | 'replaced';
  /** Where the user's version went. */
  backup?: string;
}

/** Installs or updates the skills under `base`: a project's root, or the home folder. */
export function installSkills(base: string, { force = false } = {}): SkillFile[] {
  const skills = fs.readdirSync(packageFile('skills')).sort();
  return HOMES.flatMap((home) =>
    skills.map((skill): SkillFile => {
      const file = `${home}/${skill}/SKILL.md`;
      const target = path.join(base, file);
      const outcome = compare(readInput('skill', target)?.toString('utf8'), shipped(skill));
      if (outcome === 'current' || (outcome === 'kept' && !force)) return { file, outcome };
      const backup = outcome === 'kept' ? path.relative(base, keepCopy(target)) : undefined;
      writeAtomic(target, stamped(shipped(skill)), { durable: false });
      return backup ? { file, outcome: 'replaced', backup } : { file, outcome };
    }),
  );
}

function compare(installed: string | undefined, latest: string): SkillFile['outcome'] {
  if (installed === undefined) return 'installed';
  const whole = installed.replaceAll('\r\n', '\n');
  const text = whole.replace(STAMP, '');
  if (gist(text) === gist(latest)) return 'current';
  return STAMP.exec(whole)?.[1] === hashOf(text) ? 'updated' : 'kept';
}

/** What was done, in a line, and a line more for each edit of the user's. */
export function describeSkills(files: SkillFile[], forceCommand = 'ralph update-skills --force'): Line[] {
  const summary = (['installed', 'updated'] as const).flatMap((outcome) => {
    const count = files.filter((each) => each.outcome === outcome).length;
    return count > 0 ? line('good', `${plural(count, 'skill file')} ${outcome} in ${HOMES.join(' and ')}`) : [];
  });
  const edits = files.flatMap(({ file, outcome, backup }) => {
    if (backup) return line('warning', `Replaced ${file}. Your version is ${backup}.`);
    return outcome === 'kept' ? line('warning', `Kept your edit of ${file}. To replace it: ${forceCommand}`) : [];
  });
  return summary.length + edits.length > 0 ? [...summary, ...edits] : [line('info', 'The skills are up to date.')];
}
