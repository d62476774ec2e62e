// Which values of variables are secrets. An ordinary value that is taken for one would fail honest work.

/** A secret in a text. */
export interface Found {
  /** The variable, or the kind of key. */
  name: string;
  value: string;
  start: number;
}

/** Names of credentials: any value is a secret, unless it is plainly none. */
const CREDENTIAL =
  /(?:SECRET|TOKEN|PASS(?:WORD|WD|PHRASE)|CREDENTIALS?|(?:^|_)(?:PASS|PWD?|PAT)|(?:API|ACCESS|SECRET|PRIVATE|SIGNING|ENCRYPTION|MASTER|LICENSE)_?KEY)(?:_\d+)?$/i;
/** Names that settings have too: only a random value is a secret. */
const SENSITIVE = /SECRET|TOKEN|PASS|KEY|AUTH|CREDENTIAL|PRIVATE|SALT|COOKIE|DSN|WEBHOOK/i;
const PUBLIC =
  /PUBLIC|PUBLISHABLE|(?:^|_)(?:ANON_KEY|ID|SHA|COMMIT|VERSION|ADDRESS|ARN|BUCKET|HOST|FILE|PATH|DIR|SOCK)$/i;

const PLACEHOLDER =
  /change[-_ ]?(?:me|this|it)|your[-_ ]|replace[-_ ]?(?:me|this|with)|[-_ ]here$|do[-_ ]not[-_ ]use|placeholder|dummy|insecure|not[-_ ]?(?:a[-_ ])?(?:real|secret)|xxx|^<.*>$/i;
const COMMON_WORDS =
  /postgres(?:ql)?|mysql|mongo|redis|minio|passw[o0]rd|pass|secret|token|admin|root|user|guest|test(?:ing)?|dev(?:elopment)?|local|super|default|session|jwt|api|app|key|my|db|[^a-z]/gi;
const PATH = /^(?:[.~]*\/[\w.@ /-]*|[\w./-]+\.(?:json|pem|key|txt|ya?ml))$/;
const SHORTEST = 8;

/** Words change between letters, capitals and digits seldom, and a generated value does all the time. */
export function looksRandom(value: string): boolean {
  const pieces = (word: string) => word.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)?.length ?? 0;
  const isMixed = (word: string) => pieces(word) >= Math.max(6, word.length / (/\d/.test(word) ? 4 : 3));
  return /[\da-f]{24}|[\da-f]{8}(?:-[\da-f]{4}){3}/i.test(value) || value.split(/[^A-Za-z\d]/).some(isMixed);
}

/** What providers print in their manuals, and what people type in place of a key. */
export const isExample = (value: string): boolean => /example|([^A])\1{7}|16C7e42F292c6912/i.test(value);

function isOrdinary(value: string): boolean {
  if (value.length < SHORTEST || isExample(value) || /^\$[{(]|^\$[A-Z_]+$/.test(value)) return true;
  if (PATH.test(value) && !/^\/[A-Za-z\d/]{39,}$/.test(value)) return true;
  if (looksRandom(value)) return false;
  const isCommon = value.replace(COMMON_WORDS, '') === '' && !/\d{12}/.test(value);
  return isCommon || PLACEHOLDER.test(value) || /^[A-Za-z]?[a-z_.-]{0,13}$/.test(value);
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** The address itself is no secret. Not `URL`, which refuses lists of hosts, and rewrites a password. */
function secretsInUrl(url: string, isSensitive: boolean): string[] {
  const [, user = '', password = '', path = ''] = /\/\/(?:([^:@/]*)(?::([^/]*))?@)?[^/?]*([^?]*)/.exec(url) ?? [];
  const parts = [user, ...(isSensitive ? path.split('/') : [])].filter(looksRandom);
  return [password, decoded(password), ...parts].filter((part) => !isOrdinary(part));
}

/** `isPrivate` is for a variable of an ignored file, where a random value is a secret under any name. */
export function secretsOf(name: string, value: string, isPrivate = false): string[] {
  // Connection strings, queries and JSON hold named values of their own.
  const inner = [...value.matchAll(/(?:^|[\s;?&{,])"?([\w-]{1,40})(?:=|":\s*")([^;&"]+)/g)].flatMap(
    ([, key = '', part = '']) => (SENSITIVE.test(key) || /^(?:pwd|sig)$/i.test(key) ? secretsOf(key, part, true) : []),
  );
  const isSensitive = SENSITIVE.test(name) && !PUBLIC.test(name);
  if (/^[\w+:]{1,30}:\/\//.test(value)) return [...inner, ...secretsInUrl(value, isSensitive)];
  if (PUBLIC.test(name) || isOrdinary(value)) return inner;
  const isSecret = CREDENTIAL.test(name) || ((isSensitive || isPrivate) && looksRandom(value));
  return isSecret ? [value, ...inner] : inner;
}

const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);

export const isEnvFile = (path: string): boolean =>
  /^\.env(?:rc)?(?:$|[._-])|\.env$|^\.(?:dev\.vars|flaskenv|secrets)$/.test(nameOf(path));

export const isEnvExample = (path: string): boolean =>
  isEnvFile(path) && /example|sample|template|dist|defaults/i.test(nameOf(path));

/** Where tools other than dotenv keep secrets. */
export const isSecretsFile = (path: string): boolean =>
  /\.(?:key|tfvars)$|^\.(?:npmrc|pypirc)$|^(?:secrets?|credentials|local\.settings)\.(?:json|ya?ml|toml|properties)$/.test(
    nameOf(path),
  );

/** Of such a file, in any of those formats. One that holds a single word is a key itself. */
export function secretsInFile(path: string, text: string): [name: string, secret: string][] {
  const pairs = Array.from(text.matchAll(/([\w-]{1,60})["']?[ \t]*[:=][ \t]*["']?([^\s"',]+)/g), ([, name, value]) => [
    name,
    value,
  ]);
  const whole = path.endsWith('.key') && /^\S+$/.test(text.trim()) ? [[nameOf(path), text.trim()]] : [];
  return [...whole, ...pairs].flatMap(([name = '', value = '']) =>
    secretsOf(name, value).map((secret): [string, string] => [name, secret]),
  );
}
