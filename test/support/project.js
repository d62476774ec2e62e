import { onTestFinished } from 'vitest';
import { Scratch } from './scratch.js';

export { CHECK, CONFIG, plan, story } from './scratch.js';

/** A scratch project that is removed when the test ends. */
export function project(files, options) {
  const scratch = new Scratch(files, options);
  onTestFinished(() => scratch.remove());
  return scratch;
}
