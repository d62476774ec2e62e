import { plan, project, story } from '../support/project.js';

export const ONCE = ['run', '--max-attempts', '1'];

/** A project whose plan has one story. */
export const oneStory = (files, more) => project({ 'prd.json': plan([story(1, more)]), ...files });

/** An agent that runs a shell command, writes its story's file with `text`, and claims. */
export const doing = (command, text = 'good') =>
  `(a) => { a.sh(${JSON.stringify(command)}); a.work('${text}'); a.claim(); }`;

export const manifest = (scripts, more) => `${JSON.stringify({ scripts, ...more }, null, 2)}\n`;

export const gated = (command, more = '') => ({ '.ralph/config.yaml': `commands:\n  test: ${command}\n${more}` });

/** The values of one trailer on the run's commits, oldest first. */
export const trailers = (p, key) => p.lines(`git log --reverse --format='%(trailers:key=${key},valueonly)'`);
