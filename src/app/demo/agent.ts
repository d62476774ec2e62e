// The scripted agent of `ralph demo`. It has no model: it follows these lines, mistakes included.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const { RALPH_ROLE, RALPH_STORY_ID, RALPH_ATTEMPT } = process.env;
const isFirstTry = RALPH_ATTEMPT === '1';

async function say(text: string): Promise<void> {
  console.log(`[scripted] ${text}`);
  await sleep(400);
}

async function write(module: string, name: string, code: string, assertion: string): Promise<void> {
  await say(`Writing src/${module}.js and its test.`);
  fs.writeFileSync(`src/${module}.js`, `export const ${name} = ${code};\n`);
  const imports = ["import assert from 'node:assert/strict';", "import test from 'node:test';"];
  if (assertion) imports.push(`import { ${name} } from '../src/${module}.js';`);
  fs.writeFileSync(
    `test/${module}.test.js`,
    `${imports.join('\n')}\n\ntest('${name}', () => {${assertion && `\n  ${assertion};\n`}});\n`,
  );
}

async function implement(): Promise<void> {
  if (RALPH_STORY_ID === 'US-001') {
    const isSentBack = fs.existsSync('src/tip.js');
    if (isSentBack) await say('True: my test was empty. Now it checks the amount.');
    const assertion = isSentBack ? 'assert.equal(withTip(1999, 15), 2299)' : '';
    await write('tip', 'withTip', '(cents, percent) => Math.round(cents * (1 + percent / 100))', assertion);
  } else if (RALPH_STORY_ID === 'US-002') {
    if (!isFirstTry) await say('The test shows a lost cent. The first people pay the rest.');
    const share = `Math.floor(cents / people)${isFirstTry ? '' : ' + (i < cents % people ? 1 : 0)'}`;
    const code = `(cents, people) => Array.from({ length: people }, (_, i) => ${share})`;
    await write('split', 'split', code, 'assert.deepEqual(split(1000, 3), [334, 333, 333])');
  } else if (isFirstTry) {
    await say('Amounts are formatted now, and all tests pass.');
  } else {
    await say('The reviewer is right: nothing was written.');
    await write(
      'format',
      'format',
      "(cents) => '$' + (cents / 100).toFixed(2)",
      "assert.equal(format(1205), '$12.05')",
    );
  }
  console.log('<promise>DONE</promise>');
}

async function review(): Promise<void> {
  await say('Looking for src/format.js.');
  console.log(`<verdict>${fs.existsSync('src/format.js') ? 'PASS' : 'FAIL: src/format.js does not exist'}</verdict>`);
}

await (RALPH_ROLE === 'review' ? review() : implement());
