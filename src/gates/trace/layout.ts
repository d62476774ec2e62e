import { parse } from 'unbash';

const LITERAL = /^(Literal|SingleQuoted|AnsiCQuoted|DoubleQuoted)$/;

interface Plain {
  type?: string;
  parts?: Plain[];
}

const isLiteral = ({ parts = [] }: Plain): boolean =>
  parts.every((part) => LITERAL.test(part.type ?? '') && isLiteral(part));

/** A script's syntax tree without positions, comments and the choice of quotes. Undefined if it does not parse. */
function structureOf(script: string): string | undefined {
  let isBroken = false;
  const text = JSON.stringify(parse(script.replaceAll('\r\n', '\n')), function (this: Plain, key, value) {
    isBroken ||= key === 'errors' && value?.length > 0;
    if (value?.type === 'Word' && isLiteral(value)) return value.value;
    // The text of a node with children repeats them, layout and all.
    const repeats =
      /^(text|value|body)$/.test(key) &&
      typeof value === 'string' &&
      (this.parts || 'script' in this || 'expression' in this);
    return repeats || (typeof value === 'number' && key !== 'value') ? undefined : value;
  });
  return isBroken ? undefined : text;
}

export function isSameShell(before: string, after: string): boolean {
  try {
    const structure = structureOf(before);
    return structure !== undefined && structure === structureOf(after);
  } catch {
    // Too deep to compare.
    return false;
  }
}

/** For languages that have no parser here. It may be lenient, as a reformatted file is put back too. */
export function isSameText(before: string, after: string): boolean {
  const gist = (text: string) => text.replace(/[\s'",;()]/g, '');
  return gist(before) === gist(after);
}
