const escaped = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

const FORBIDS =
  /(?:\bnot|n't|\bnever|\bwithout|\bno)\b(?:\W+\w+){0,3}?\W+(?:chang|modif|edit|touch|alter|rewrit|weaken)[^;]{0,60}$/i;
const RUNS = /\b(?:run|runs|running|execute|sh|bash|node|python3?|by)[\s`'"]+(?:\.\/)?$/i;
const ONLY_JUDGES =
  /^[\s`'"]*(?:(?:still|must|should|now|to)\s+)*(?:pass|succeed|exit 0|exits 0|(?:is|be|stays?|remains?) (?:green|unchanged|untouched|as it is)|not be |alone)/i;

/**
 * Whether the user's text asks for work on a file. "Make gate.sh print a summary" does. "`sh gate.sh` passes" and
 * "do not touch gate.sh" do not. `commands` are the gates' own, which a story may quote.
 */
export function namesFile(texts: readonly (string | undefined)[], path: string, commands: readonly string[]): boolean {
  const base = path.replace(/.*\//, '');
  const mention = new RegExp(`(?<![\\w./-])(?:\\./)?(?:${escaped(path)}|${escaped(base)})(?![\\w/-]|\\.\\w)`, 'g');
  const quoted = commands.filter((command) => command.includes(base) && /\s/.test(command));
  const sentences = texts.flatMap((text) => text?.split(/\n|(?<=[.!?])\s/) ?? []);
  return sentences.some((original) => {
    const sentence = quoted.reduce((text, command) => text.replaceAll(command, ' '), original);
    return [...sentence.matchAll(mention)].some(({ 0: name, index }) => {
      const [before, after] = [sentence.slice(0, index), sentence.slice(index + name.length)];
      // A script called `test` or `check` is not named by that word.
      const isPlainWord = /^[a-z]+$/.test(name) && !before.endsWith('`');
      return !isPlainWord && !FORBIDS.test(before) && !RUNS.test(before) && !ONLY_JUDGES.test(after);
    });
  });
}
