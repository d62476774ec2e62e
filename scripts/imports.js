const STATIC = /^(?:import|export)\s(?:[\w\s{},*$]*\sfrom\s*|\s*)['"]([^'"\n]+)['"]/gm;
const DYNAMIC = /\b(?:import|require)\(\s*['"]([^'"\n]+)['"]/g;
const COMMENT_LINES = /^[ \t]*(?:\/\/|\/?\*).*/gm;

/** What a formatted TypeScript file imports, types included, which a bundler would not report. */
export function importsOf(source) {
  const code = source.replace(COMMENT_LINES, '');
  return [...code.matchAll(STATIC), ...code.matchAll(DYNAMIC)].map((match) => ({
    specifier: match[1],
    line: code.slice(0, match.index).split('\n').length,
  }));
}

export const packageOf = (specifier) => specifier.split('/', specifier.startsWith('@') ? 2 : 1).join('/');
