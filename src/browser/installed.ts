// The browser that is on this machine. Ralph downloads none.
import type { Obstacle } from '../core/browser.ts';
import { which } from '../sys/which.ts';

const PROGRAMS = [
  ...[
    'chromium',
    'chromium-browser',
    'google-chrome',
    'google-chrome-stable',
    'microsoft-edge',
    'microsoft-edge-stable',
  ],
  ...['Chromium', 'Google Chrome', 'Microsoft Edge'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`),
];

export const NO_BROWSER: Obstacle = {
  cause: 'browser',
  text: 'no Chromium, Chrome or Edge is installed',
  remedy: 'Install one, as with `apt install chromium` or `brew install --cask google-chrome`, or set CHROME_PATH.',
};

export function findBrowser(): string | undefined {
  const { CHROME_PATH } = process.env;
  return (CHROME_PATH ? [CHROME_PATH] : PROGRAMS).map((name) => which(name)).find(Boolean);
}
