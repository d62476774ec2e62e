// The words for what a browser has found.
import { describeObstacle, type Obstacle, type Visit } from '../../core/browser.ts';
import type { Finding } from '../../core/finding.ts';
import { clip, oneLine } from '../../core/text.ts';

function detailsOf({ failure, errors, console: messages, failedRequests, screenshots }: Visit): string {
  const lists = {
    'Uncaught errors': errors,
    Console: messages,
    'Failed requests': failedRequests,
    Screenshots: screenshots,
  };
  const parts = Object.entries(lists).map(
    ([title, lines]) => lines.length > 0 && `${title}:\n${lines.map((line) => `- ${line}`).join('\n')}`,
  );
  return [failure, ...parts].filter(Boolean).join('\n\n');
}

export const failedCheck = (path: string, visit: Visit, isOld: boolean): Finding => ({
  kind: 'browser-check-failed',
  consequence: 'fail',
  path,
  text: `${isOld ? "an earlier story's" : 'the'} browser check ${path} fails: ${clip(oneLine(visit.failure?.split('\n')[0] ?? ''), 200)}`,
  advice: `${path}:\n${detailsOf(visit)}`,
});

export const pageError = (error: string, visit: Visit): Finding => ({
  kind: 'page-error',
  consequence: 'fail',
  text: `the page has a new error: ${clip(oneLine(error), 200)}`,
  advice: `At ${visit.pages.join(', ')}:\n${detailsOf(visit)}`,
});

export const brokenApp = (obstacle: Obstacle): Finding => ({
  kind: 'app-broken',
  consequence: 'fail',
  text: `with this work, ${obstacle.text}`,
  advice: `The app starts without the work. With it, its last lines were:\n${obstacle.output || '(none)'}`,
});

export const notLooked = (obstacle: Obstacle): Finding => ({
  kind: 'not-looked-at',
  consequence: 'note',
  text: `no browser looked, as ${obstacle.text}`,
  advice: describeObstacle(obstacle),
});

export const changedCheck = (path: string, isGone: boolean): Finding => ({
  kind: 'tests-weakened',
  consequence: 'review',
  requiresReviewer: true,
  risk: 'high',
  path,
  text: `tests changed: ${path}: an earlier story's browser check was ${isGone ? 'deleted' : 'changed'}`,
  advice: 'Some tests now prove less. Pass that only where the story calls for it.',
});

export const idleCheck = (path: string, why: string): Finding => ({
  kind: 'browser-check-idle',
  consequence: 'note',
  path,
  text: `the browser check ${path} shows nothing: ${why}`,
});
