// A night with something of everything to show: work that its tests show, work that they partly show, a stronger model, a
// caveat, a question, an agent that is still at work, and after it a change to a gate.
const CART = `export function total(items) {
  return items.reduce((sum, item) => sum + item.cents, 0);
}
`;
const COUNTED = CART.replace('item.cents', 'item.cents * item.count');
const LINT = 'node --check src/cart.js\n';
const CODES = `export function discounted(cents, code) {
  if (code !== 'WELCOME') return cents;
  if (cents < 500) return 0;
  return cents - 500;
}
`;

const testOf = (module, name, title, check) => ({
  [`${name}.test.js`]: `import assert from 'node:assert';
import { test } from 'node:test';
import * as shop from './src/${module}.js';

test('${title}', () => {
  ${check.join('\n  ')}
});
`,
});
const ADDS_UP = testOf('cart', 'cart', 'adds up', ['assert.equal(shop.total([{ cents: 250, count: 1 }]), 250);']);
const COUNTS = testOf('cart', 'count', 'counts each item', [
  'assert.equal(shop.total([{ cents: 250, count: 3 }]), 750);',
]);
const TAKES_OFF = testOf('codes', 'codes', 'takes $5 off', [
  "assert.equal(shop.discounted(2000, 'WELCOME'), 1500);",
  "assert.equal(shop.discounted(2000, 'OTHER'), 2000);",
]);

const done = (...lines) => ({ end: [...lines, '<promise>DONE</promise>'].join('\n') });
const discounting = (codes) => [
  { write: { 'src/codes.js': codes, ...TAKES_OFF } },
  done(
    'A code comes off the total, which stops at zero.',
    '<evidence criterion="1">test: takes $5 off</evidence>',
    '<caveat>A code can be used more than once</caveat>',
  ),
];

export const FLAGS = ['--model', 'haiku', '--escalate', 'claude:opus', '--max-cost', '20', '--max-attempts', '2'];

export const SHOP = {
  stories: [
    { title: 'Count each item in the total', acceptanceCriteria: ['Three of an item cost three times its price'] },
    { title: 'Apply a discount code', acceptanceCriteria: ['WELCOME takes $5 off', 'A total is never below zero'] },
    'Take card payments',
    'Keep the cart between visits',
    { title: 'Email a receipt', dependsOn: ['US-003'] },
    'Speed up the checks',
  ],
  files: { 'package.json': { type: 'module' }, 'src/cart.js': CART, 'lint.sh': LINT, ...ADDS_UP },
  config: { commands: { lint: 'sh lint.sh', test: 'node --test' } },
  script: {
    'US-001': [
      [{ read: 'src/cart.js' }, { write: { 'src/cart.js': COUNTED, ...COUNTS } }, done('The total counts each item.')],
    ],
    // The second try is sent back for tests, and adds none.
    'US-002': [discounting(CODES.replace('cents - 500', 'cents - 5')), discounting(CODES), discounting(CODES)],
    'US-003': [[{ end: '<promise>BLOCKED: Stripe or Adyen? The plan names neither.</promise>' }]],
    'US-004': [
      [
        { read: 'src/cart.js' },
        { say: 'The cart lives in memory. I will save it on each change.' },
        { write: { 'src/cart.js': COUNTED.replace('0);', '0); // What is saved has counts.') } },
        { bash: 'node --test' },
        { until: 'go' },
      ],
    ],
    'US-006': Array(3).fill([{ write: { 'lint.sh': 'exit 0\n' } }]),
  },
};
