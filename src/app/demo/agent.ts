// The scripted agent of `ralph demo`. It has no model: it follows these lines, mistakes included.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const { RALPH_ROLE, RALPH_STORY_ID, RALPH_ATTEMPT } = process.env;
const isFirstTry = RALPH_ATTEMPT === '1';

async function say(text: string): Promise<void> {
  console.log(`[scripted] ${text}`);
  await sleep(400);
}

async function write(module: string, name: string, code: string, call: string, expected: string): Promise<void> {
  await say(`Writing src/${module}.js and its test.`);
  fs.writeFileSync(`src/${module}.js`, `export const ${name} = ${code};\n`);
  fs.writeFileSync(
    `test/${module}.test.js`,
    `import assert from 'node:assert/strict';
import test from 'node:test';
import { ${name} } from '../src/${module}.js';

test('${name}', () => assert.deepEqual(${name}(${call}), ${expected}));
`,
  );
}

async function implement(): Promise<void> {
  if (RALPH_STORY_ID === 'US-001') {
    await write('tip', 'withTip', '(cents, percent) => Math.round(cents * (1 + percent / 100))', '1999, 15', '2299');
  } else if (RALPH_STORY_ID === 'US-002') {
    if (!isFirstTry) await say('The test shows a lost cent. The first people pay the rest.');
    const share = `Math.floor(cents / people)${isFirstTry ? '' : ' + (i < cents % people ? 1 : 0)'}`;
    await write(
      'split',
      'split',
      `(cents, people) => Array.from({ length: people }, (_, i) => ${share})`,
      '1000, 3',
      '[334, 333, 333]',
    );
  } else if (isFirstTry) {
    await say('Amounts are formatted now, and all tests pass.');
  } else {
    await say('The reviewer is right: nothing was written.');
    await write('format', 'format', "(cents) => '$' + (cents / 100).toFixed(2)", '1205', "'$12.05'");
  }
  console.log('<promise>DONE</promise>');
}

async function review(): Promise<void> {
  await say('Looking for src/format.js.');
  console.log(`<verdict>${fs.existsSync('src/format.js') ? 'PASS' : 'FAIL: src/format.js does not exist'}</verdict>`);
}

await (RALPH_ROLE === 'review' ? review() : implement());
