// A project with something of everything to show: a landing, a second attempt, a block, and an agent at work.
const CART = `export function total(items) {
  return items.reduce((sum, item) => sum + item.cents, 0);
}
`;
const COUNTED = CART.replace('item.cents', 'item.cents * item.count');
const DISCOUNTED = `import { discount } from './codes.js';

export function total(items, code) {
  const cents = items.reduce((sum, item) => sum + item.cents * item.count, 0);
  return Math.max(0, cents - discount(code));
}
`;
const CODES = `const CODES = { WELCOME: 500 };

export const discount = (code) => CODES[code] ?? 0;
`;
const TESTS = `import assert from 'node:assert';
import { test } from 'node:test';
import { total } from './src/cart.js';

test('adds up', () => assert.equal(total([{ cents: 250, count: 1 }]), 250));
test('an empty cart is free', () => assert.equal(total([], 'WELCOME'), 0));
`;

const done = (summary) => ({ end: `${summary}\n<promise>DONE</promise>` });
const discounting = (cart) => ({ write: { 'src/cart.js': cart, 'src/codes.js': CODES } });

export const SHOP = {
  stories: [
    'Count each item in the total',
    { title: 'Apply a discount code', acceptanceCriteria: ['WELCOME takes $5 off', 'A total is never below zero'] },
    'Take card payments',
    'Keep the cart between visits',
    'Email a receipt',
    'Show the order history',
  ],
  files: { 'package.json': { type: 'module' }, 'src/cart.js': CART, 'cart.test.js': TESTS },
  config: { commands: { lint: 'node --check src/cart.js', test: 'node --test --test-reporter=spec' } },
  script: {
    'US-001': [[{ read: 'src/cart.js' }, { write: { 'src/cart.js': COUNTED } }, done('The total counts each item.')]],
    'US-002': [
      [discounting(DISCOUNTED.replace('Math.max(0, cents - discount(code))', 'cents - discount(code)'))],
      [discounting(DISCOUNTED), done('A code comes off the total, which stops at zero.')],
    ],
    'US-003': [[{ end: '<promise>BLOCKED: which payment provider?</promise>' }]],
    'US-004': [
      [
        { read: 'src/cart.js' },
        { say: 'The cart lives in memory. I will save it on each change.' },
        {
          write: {
            'src/saved.js': "export const save = (cart) => localStorage.setItem('cart', JSON.stringify(cart));\n",
          },
        },
        { bash: 'node --test' },
        { until: 'go' },
      ],
    ],
  },
};
