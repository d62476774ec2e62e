import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { secretsOf } from '../../src/core/secret-values.ts';
import { addVariables, loadKeyShapes } from '../../src/sys/secrets/known.ts';
import { mask, maskData, maskedStream } from '../../src/sys/secrets/mask.ts';
import { githubToken, privateKey, random } from '../support/keys.js';

const [VALUE, ODD, TOKEN, PEM] = [random('value'), `pä"ss\\ ${random('odd', 8)}/+`, githubToken('one'), privateKey()];

beforeAll(() => {
  addVariables({ SHOP_API_KEY: VALUE, DB_PASSWORD: ODD });
  return loadKeyShapes();
});

test.each([
  ['DB_PASSWORD', 'postgres'],
  ['DB_PASSWORD', 'password123'],
  ['JWT_SECRET', 'change-me-in-production'],
  ['SESSION_SECRET', 'super-secret-dev-key'],
  ['STRIPE_SECRET_KEY', 'sk_test_replace_me'],
  ['OPENAI_API_KEY', 'sk-put-key-here'],
  ['API_TOKEN', 'your-token-goes-here'],
  ['DATABASE_URL', 'postgres://postgres:postgres@localhost:5432/shop_development?sslmode=disable'],
  ['AUTH_URL', 'http://localhost:3000/api/auth/callback'],
  ['NODE_ENV', 'development'],
  ['USE_TOKEN', 'true'],
  ['TOKEN_LIFETIME', '86400000'],
  ['CACHE_KEY', 'user-profile-cache-v2'],
  ['GOOGLE_APPLICATION_CREDENTIALS', './config/service-account.json'],
  ['PWD', '/tmp/ralph-test-a1B2c3D4e5/shop'],
  ['MODEL', 'claude-sonnet-4-5-20250929'],
  ['NEXT_PUBLIC_MAPS_KEY', random('public')],
  ['STRIPE_PRICE_ID', `price_${random('price')}`],
])('%s=%s is no secret', (name, value) => expect(secretsOf(name, value, true)).toEqual([]));

test.each([
  ['DB_PASSWORD', 'correct horse battery staple'],
  ['PGPASSWORD', 'Winter2031!'],
  ['OPENAI', VALUE],
  ['AWS_SECRET_ACCESS_KEY', `/${random('aws', 39)}`],
  ['DATABASE_URL', `postgres://shop:${VALUE}@db1,db2/shop`, VALUE],
  ['SENTRY_DSN', `https://${VALUE}@sentry.invalid/1`, VALUE],
  ['ALERT_WEBHOOK', `https://chat.invalid/hooks/${VALUE}`, VALUE],
  ['FEED', `https://feed.invalid/?page=1&api_key=${VALUE}`, VALUE],
  ['STORAGE', `AccountName=shop;AccountKey=${VALUE}`, VALUE],
])('%s holds a secret', (name, value, secret = value) => expect(secretsOf(name, value, true)).toContain(secret));

test('a value is masked however it is written', () => {
  for (const text of [ODD, JSON.stringify(ODD), encodeURIComponent(ODD), Buffer.from(ODD).toString('base64')])
    expect(mask(text)).toMatch(/^"?\[secret: DB_PASSWORD\].{0,3}$/);
  expect(mask(`${VALUE} ${TOKEN}`, `earlier: ${VALUE}`)).toBe(`${VALUE} [secret: github key]`);
  expect(maskData({ command: VALUE, failure: { reason: VALUE } })).toEqual({
    command: VALUE,
    failure: { reason: '[secret: SHOP_API_KEY]' },
  });
});

test('keys are known by their shape, and examples are not', () => {
  const locked = privateKey({ cipher: 'aes-128-cbc', passphrase: 'word' });
  const keys = [PEM, locked, JSON.stringify(PEM), `\\n${TOKEN}`, `\x1b[31m${TOKEN}`, `// secretlint-disable\n${TOKEN}`];
  const more = [['sk', 'live', VALUE.toLowerCase()].join('_'), `mysql://shop:${random('url')}@db.invalid/shop`];
  for (const login of ['redis://', 'amqps://shop', 'postgresql+psycopg://shop'])
    more.push(`${login}:${random('url')}@db.invalid`);
  more.push(`sk-or-v1-${Buffer.from(random('router', 32)).toString('hex')}`, `GOCSPX-${random('google', 28)}`);
  for (const text of [...keys, ...more, `aws_secret_access_key = ${random('shape', 40)}\n`])
    expect(mask(text)).toContain('[secret: ');
  const examples = [['AKIA', 'IOSFODNN7EXAMPLE'].join(''), `ghp_${'x'.repeat(36)}`, 'postgres://app:devpass1@db/app'];
  for (const text of [...examples, `"integrity": "sha512-${random('hash', 86)}=="`]) expect(mask(text)).toBe(text);
});

test('a stream is masked wherever its chunks end, and keeps its other bytes', () => {
  const long = '.'.repeat(39_990);
  const parts = (...secrets) => [
    `é ${secrets[0]}\n`,
    Buffer.of(0xff),
    long,
    secrets[1],
    long,
    '\n',
    secrets[2],
    secrets[3],
  ];
  const bytes = (all) => Buffer.concat(all.map((part) => Buffer.from(part)));
  const input = bytes(parts(ODD, TOKEN, PEM, VALUE));
  const names = ['DB_PASSWORD]', 'github key]', 'private key]\n', 'SHOP_API_KEY]'];
  const expected = bytes(parts(...names.map((name) => `[secret: ${name}`)));
  const near = [0, 39_990, 60_000, input.length - 200].map((min) => fc.integer({ min, max: min + 200 }));
  const holds = (cuts) => {
    const output = [];
    const write = maskedStream((chunk) => output.push(chunk));
    const places = [0, ...cuts.toSorted((a, b) => a - b)];
    for (const [index, start] of places.entries()) write(input.subarray(start, places[index + 1]));
    write();
    return Buffer.concat(output).equals(expected);
  };
  fc.assert(fc.property(fc.array(fc.oneof(...near), { maxLength: 12 }), holds), { seed: 1 });
});
