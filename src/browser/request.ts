// What the processes of one look tell each other, through files in one folder.
import path from 'node:path';
import type { App, Errand, Visit } from '../core/browser.ts';

export interface LookRequest {
  app: App;
  browser: string;
  errands: Errand[];
  /** Where the app does not start, the errands get an empty page in its place. */
  orBlank?: boolean;
}

export const filesOf = (dir: string) => ({
  request: path.join(dir, 'request.json'),
  obstacle: path.join(dir, 'obstacle.json'),
  visit: (index: number) => path.join(dir, `visit-${index}.json`),
});

export const emptyVisit = (more: Partial<Visit> = {}): Visit => ({
  ...{ errors: [], console: [], failedRequests: [], pages: [], scripts: [], screenshots: [], ms: 0 },
  ...more,
});
