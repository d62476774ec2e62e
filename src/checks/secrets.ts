// Secrets in the work. A finding names the place and the variable, never the value.
import type { Blob, NewContent } from '../core/check.ts';
import type { Finding } from '../core/finding.ts';
import { isEnvExample } from '../core/secret-values.ts';
import { envFiles, findSecrets, linesOf, loadKeyShapes } from '../sys/secrets/known.ts';
import { MOST_UNPACKED, unpack } from '../sys/unpack.ts';
import { allowable, isAllowed, type PushInput } from './allowed.ts';
import { LARGEST_FILE } from './too-large.ts';

/** Their keys are not stored as text. Android's debug key is public. */
const KEY_STORE = /(?:\.(?:p12|pfx|jks|ppk)|(?<!debug)\.keystore)$/i;
/** Git searches once for each text, so secrets beyond these count as new. */
const MOST_LOOKED_UP = 200;

const ADVICE =
  'Take each secret out of the work: read it from the environment or an ignored file, and delete copies of `.env` and key files, or have git ignore them. In tests, use a plainly made-up value, and make keys when the test runs.';

interface Suspect {
  path: string;
  what: string;
  /** It is no news where the repository has all of these. */
  texts: string[];
}

/** UTF-16 is found by leaving out its zeros. */
const readingsOf = (text: string) => (text.includes('\0') ? [text, text.replaceAll('\0', '')] : [text]);

/** What a push would send for each blob, and what is packed in that. */
async function* opened<T extends Blob>(content: NewContent, blobs: readonly T[]) {
  for await (const [blob, stored] of content.read(blobs.filter(({ size }) => size <= LARGEST_FILE))) {
    const text = (await content.inLfs(stored, LARGEST_FILE)) ?? stored;
    yield { blob, text, packed: await unpack(text) };
  }
}

function suspectsPackedIn(path: string, packed: string[] | undefined): Suspect[] {
  if (!packed)
    return [
      { path, what: `unpacks to over ${MOST_UNPACKED / 1024 ** 2} MB, too much to search for secrets`, texts: [] },
    ];
  return packed
    .flatMap(readingsOf)
    .flatMap((text) => findSecrets(text))
    .map((found) => ({ path, what: `is an archive that holds a secret, ${found.name}`, texts: linesOf(found) }));
}

function suspectsIn(path: string, text: string): Suspect[] {
  let [line, position] = [1, text.indexOf('\n')];
  return findSecrets(text, path).map((found) => {
    for (; position >= 0 && position < found.start; position = text.indexOf('\n', position + 1)) line++;
    return { path, what: `holds a secret, ${found.name}, in line ${line}`, texts: linesOf(found) };
  });
}

async function onlyNew(content: NewContent, suspects: Suspect[]): Promise<Suspect[]> {
  if (suspects.length === 0) return [];
  const old = new Set<string>();
  for await (const { text, packed = [] } of opened(content, content.replaced))
    for (const found of [text, ...packed].flatMap(readingsOf).flatMap((one) => findSecrets(one)))
      for (const one of linesOf(found)) old.add(one);
  const others = new Set(suspects.flatMap(({ texts }) => texts).filter((text) => !old.has(text)));
  for (const text of await content.wasThere([...others].slice(0, MOST_LOOKED_UP))) old.add(text);
  return suspects.filter(({ texts }) => texts.length === 0 || texts.some((text) => !old.has(text)));
}

export async function secrets(input: PushInput): Promise<Finding[]> {
  const [content] = await Promise.all([input.newContent(), loadKeyShapes()]);
  const { files } = content;
  const suspects = files.flatMap(({ path, before }): Suspect[] =>
    findSecrets(before ? '' : path).map(({ name }) => ({
      path,
      what: `has a secret, ${name}, in its name`,
      texts: [],
    })),
  );
  const written = files.filter(({ isMoved }) => !isMoved);
  for await (const { blob, text, packed } of opened(content, written)) {
    const { path } = blob;
    const original = isEnvExample(path) ? undefined : envFiles.get(text.trim());
    if (original) suspects.push({ path, what: `is a copy of ${original}, which git ignores`, texts: [] });
    if (KEY_STORE.test(path)) suspects.push({ path, what: 'is a file of private keys', texts: [] });
    for (const reading of readingsOf(text)) for (const suspect of suspectsIn(path, reading)) suspects.push(suspect);
    for (const suspect of suspectsPackedIn(path, packed)) suspects.push(suspect);
  }
  const firsts = new Map<string, Suspect>();
  for (const suspect of await onlyNew(content, suspects))
    if (!firsts.has(suspect.path)) firsts.set(suspect.path, suspect);
  return Array.from(firsts.values(), ({ path, what }): Finding => {
    const finding = { kind: 'secret', path };
    // The user may have allowed the file for another reason.
    if (isAllowed(input, path)) return { ...finding, consequence: 'note', risk: 'high', text: `${path} ${what}` };
    return { ...finding, consequence: 'fail', ...allowable(input, path, `${path} ${what}`), advice: ADVICE };
  });
}
