// Well-known shapes of keys: secretlint's recommended rules, and a few that those lack.
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import { type Found, isExample, looksRandom } from '../../core/secret-values.ts';

const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[^-]|-(?!-)){60,16000}-----END[A-Z ]{0,40}-{0,5}/g;
const MORE_SHAPES = {
  'AWS key': /\b(?:AKIA|ASIA)[A-Z2-7]{16}\b/g,
  'Stripe key': /\b[rs]k_live_[A-Za-z\d]{24,250}/g,
  'Anthropic key': /\bsk-ant-[a-z]{3,5}\d\d-[\w-]{80,200}/g,
  'OpenRouter key': /\bsk-or-v1-[\da-f]{64}/g,
  'Google client secret': /\bGOCSPX-[\w-]{28}/g,
  // Secretlint knows only the schemes of the web and of three databases.
  login: /\b[a-z][\w+]{1,30}:\/\/[\w.%-]{0,100}:[\w%+=.~!*-]{8,200}@[\w.-]{1,200}/g,
};
/** The first lets a comment switch the rules off, which an agent could write. The others are in `PRIVATE_KEY`. */
const SCANNERS = rules.filter(({ meta }) => !/filter-comments|privatekey|gcp/.test(meta.id));
/** The rules want a key to stand apart, so not behind an escaped line break, a colour or a stray byte. */
const SEPARATORS = /\\[nrt]|\[[\d;]{0,20}m|[\x80-\xff]/g;
const SHORTEST = 20;

/** Each rule is called directly: secretlint's own runner is asynchronous, and output is masked as it comes. */
function reportsOn(content: string, filePath: string): Found[] {
  const found: Found[] = [];
  for (const rule of SCANNERS) {
    const name = `${rule.meta.id.replace(/.*-rule-/, '')} key`;
    const context = {
      createTranslator: () => (_id: string, data: Record<string, string>) => Object.values(data),
      report({ message, range: [from] }: { message: string[]; range: [number, number] }) {
        const value = message.reduce((longest, one) => (one.length > longest.length ? one : longest), '');
        const start = content.indexOf(value, from);
        if (start >= 0) found.push({ name, value, start });
      },
    };
    rule.create(context as never, {}).file?.({ content, filePath } as never);
  }
  return found;
}

/** Of an address with a login, only a generated password counts: projects are full of `app:devpass@db`. */
function narrowed(found: Found): Found[] {
  const [, before = '', password, host = ''] = /^([\w+:]+:\/\/[^:/]*:)([^@]*)@([^/:]*)/.exec(found.value) ?? [];
  if (password === undefined) return found.value.length >= SHORTEST && !isExample(found.value) ? [found] : [];
  const isReal = looksRandom(password) && !isExample(password) && !/^(?:localhost|127\.0\.0\.1)$/.test(host);
  return isReal ? [{ name: 'password in a URL', value: password, start: found.start + before.length }] : [];
}

export function findKeys(text: string, path = '-'): Found[] {
  const content = text.replace(SEPARATORS, (separator) => ' '.repeat(separator.length));
  const all = (name: string, shape: RegExp) =>
    Array.from(content.matchAll(shape), (match): Found => ({ name, value: match[0], start: match.index }));
  const tokens = [...reportsOn(content, path), ...Object.entries(MORE_SHAPES).flatMap((shape) => all(...shape))];
  const privateKeys = all('private key', PRIVATE_KEY).filter(({ value }) => /[A-Za-z\d+/]{60}/.test(value));
  return [...tokens.flatMap(narrowed), ...privateKeys];
}
