import { parsePlan } from '../../src/plan/index.ts';

export const parse = (file, text) => parsePlan(file, Buffer.from(text));
export const parseJson = (value) => parse('prd.json', JSON.stringify(value, null, 2));
export const textOf = (plan) => Buffer.from(plan.bytes).toString();
export const lines = (...rows) => `${rows.join('\n')}\n`;

/** `US-1 done, US-2 open` */
export const statesOf = (plan) => plan.stories.map(({ id, state }) => `${id} ${state}`).join(', ');

/**
 * A sample says how it reads before and after its story is marked: `«false|true»` is `false` before and `true` after.
 */
export const unmarked = (sample) => sample.replace(/«([^|»]*)\|[^»]*»/g, '$1');
export const marked = (sample) => sample.replace(/«[^|»]*\|([^»]*)»/g, '$1');
