import os from 'node:os';
import { expect, test } from 'vitest';
import { isKnownHost } from '../../src/web/access.ts';
import { isTailnet, parseAddress, parseHostName, reachableAs } from '../../src/web/address.ts';

test.each([
  [undefined, { host: '127.0.0.1' }],
  ['8080', { host: '127.0.0.1', port: 8080 }],
  [':0', { host: '127.0.0.1', port: 0 }],
  ['100.64.0.7', { host: '100.64.0.7' }],
  ['desk.example.ts.net:80', { host: 'desk.example.ts.net', port: 80 }],
  ['::1', { host: '::1' }],
  ['[::1]:8080', { host: '::1', port: 8080 }],
])('reads the address %s', (text, address) => expect(parseAddress(text)).toEqual(address));

// The empty one is what `--listen "$(tailscale ip -4)"` gives while Tailscale is down.
test.each(['', ':', ':70000', 'desk:http', 'http://desk', '0:80', '0x0', '100.64.1', '[desk]:80', 'a b'])(
  'refuses the address %j',
  (text) => expect(() => parseAddress(text)).toThrow('is not an address'),
);

test('takes a host name from a link, but no pattern', () => {
  expect(parseHostName('https://Ralph.example.net:8443/x')).toBe('ralph.example.net');
  expect(() => parseHostName('*.example.net')).toThrow('is not a host name');
});

test('links to the tailnet first when it listens everywhere', () => {
  const card = (address, internal = false) => [{ family: 'IPv4', address, internal }];
  const interfaces = { lo: card('127.0.0.1', true), eth0: card('192.168.1.5'), tailscale0: card('100.101.2.3') };
  expect(reachableAs('0.0.0.0', '0.0.0.0', interfaces)).toEqual(['100.101.2.3', '192.168.1.5', '127.0.0.1']);
  expect(reachableAs('::1', '::1', interfaces)).toEqual(['[::1]']);
  expect(['100.63.0.1', '100.64.0.1', '100.127.0.1', '100.128.0.1'].map(isTailnet)).toEqual([false, true, true, false]);
});

test("knows the machine's own names, and no look-alike", () => {
  const machine = os.hostname().split('.')[0];
  const known = (name) => isKnownHost(name, ['ralph.example.net']);
  const own = ['localhost', '[::1]', '100.64.0.7', machine, `${machine}.tail1234.ts.net`, 'Ralph.example.net.'];
  const foreign = ['example.net', 'localhost.example.net', `${machine}.example.net`, 'other.tail1234.ts.net'];
  expect([...own, ...foreign].filter(known)).toEqual(own);
});
