// What Ralph knows of a project's app, and of what a browser saw there.

import type { Finding } from './finding.ts';
import type { Citation } from './proof.ts';
import { capital } from './text.ts';

export interface App {
  /** A shell command, which gets `PORT`. */
  start: string;
  /** Only where the app ignores `PORT`, or has its first page elsewhere. It may hold `$PORT`. */
  url?: string;
  /** For the start, and for each check. */
  timeoutMs: number;
}

/** One page to open, or one check to run. */
export interface Errand {
  /** A check's file, from the project's root. */
  check?: string;
  /** Otherwise a path of the app. Default: its first page. */
  page?: string;
  /** The check is a test for the project's own Playwright. */
  isSpec?: boolean;
  /** It is an earlier story's check, which gets screenshots only where something is wrong. */
  isOld?: boolean;
  /** How long a check waits for an element. */
  patienceMs?: number;
  /** A failure is expected, so it is not tried again. */
  isOnce?: boolean;
  /** What its screenshots' names start with. Without it, none are taken. */
  picture?: string;
}

export interface Visit {
  failure?: string;
  /** The check could not even be loaded. */
  isUnloaded?: boolean;
  /** It failed once, and then passed. */
  isFlaky?: boolean;
  /** Uncaught errors, and the app's own pages and scripts that failed to load. */
  errors: string[];
  console: string[];
  failedRequests: string[];
  /** The paths of the app that were opened. */
  pages: string[];
  /** The paths of the app's scripts that were loaded. */
  scripts: string[];
  screenshots: string[];
  ms: number;
}

/** Why nothing could be looked at. */
export interface Obstacle {
  /** Only `app` can be the work's fault. */
  cause: 'app' | 'address' | 'browser';
  /** A phrase, such as "the app exited with code 1". */
  text: string;
  remedy: string;
  /** The app's last lines. */
  output?: string;
}

/** One start of the app. There is a visit for each errand, unless there is an obstacle. */
export interface Look {
  obstacle?: Obstacle;
  visits: Visit[];
}

/** What the browser says about a piece of work. */
export interface Seen {
  findings: Finding[];
  /** The cited checks that pass with the work and fail without it. */
  evidence: string[];
  /** Those, and the earlier stories' checks that still pass. */
  passed: string[];
  /** The files of checks and their helpers. None of them is the product. */
  checks: string[];
  /** What the pages of the cited checks have loaded. */
  scripts: string[];
  screenshots: string[];
  /** The app was opened. */
  hasLooked: boolean;
}

export const CHECK_TRAILER = 'Ralph-Browser-Check';

export const describeObstacle = ({ text, output, remedy }: Obstacle): string =>
  [`${capital(text)}.`, output, remedy].filter(Boolean).join('\n');

/** The file in `browser: FILE`. */
export const citedCheck = ({ text }: Citation): string | undefined =>
  /^browser:\s*`?(?:\.\/)?(.+?)`?$/i.exec(text)?.[1];

export const isInterface = (file: string): boolean =>
  /\.(?:html?|s?css|less|[jt]sx|vue|svelte|astro|erb|ejs|hbs|pug|njk|j(?:inja)?2|twig|svg)$/.test(file);

export const asksForBrowser = (criterion: string): boolean =>
  /\b(?:in|with|using|via|through) (?:an? |the )?(?:real |web |headless )?browser\b|dev-browser|\bbrowser[- ](?:check|test|verif)|\bvisual(?:ly)? (?:verif|check|confirm)|\b(?:verif|check|confirm)\w* visually/i.test(
    criterion,
  );

export const pictureBefore = (after: string): string => after.replace(/-after(?=-\w+\.png$)/, '-before');

/** Screenshots in pairs, by what their files are called. */
export function picturesOf(
  files: readonly string[],
): { name: string; width: string; before?: string; after: string }[] {
  return files.flatMap((after) => {
    const [, name, width] = /([^/]*)-after-(phone|desktop)\.png$/.exec(after) ?? [];
    const before = files.find((file) => file === pictureBefore(after));
    return name && width ? { name, width, before, after } : [];
  });
}
