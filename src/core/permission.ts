const escaped = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');

// What may stand before a file's name.
const FORBIDS =
  /(?:(?:\bnot|n['’]t|\bnever|\bwithout|\bno|\bavoid)\b(?:\W+\w+){0,3}?\W+(?:chang|modif|edit|touch|alter|rewrit|weaken|updat|delet|remov)[^;]{0,60}|\b(?:not|except)[\s`'"]+)$/i;
const ASKS_FOR_EDIT = /\b(?:change|edit|modify|rewrite|extend|update)[\s`'"]+$/i;
const RUNS = /\b(?:run|runs|running|execute|sh|bash|node|python3?|by|passes|passing|(?:verify|check) with)[\s:`'"]+$/i;

// What may follow it.
const ONLY_JUDGES =
  /^[\s`'"]*(?:(?:still|must|should|will|now|has|needs|to)\s+)*(?:pass(?! (?:the|an?|its|on|--?\w+)\b)|succeed|exits? (?:with )?(?:0|zero)|(?:(?:is|be|stays?|remains?) )?(?:green|unchanged|untouched|as it is|off[- ]limits|read[- ]only)|not (?:be |change)|alone)/i;

/**
 * Whether the user's text asks for work on a file. "Make gate.sh print a summary" does. "`sh gate.sh` passes" and
 * "do not touch gate.sh" do not. `commands` are the gates' own, which a story may quote.
 */
export function namesFile(texts: readonly (string | undefined)[], path: string, commands: readonly string[]): boolean {
  const base = path.replace(/.*\//, '');
  const spellings = [path, path.replace(/^(\.\.\/)+/, ''), base].map(escaped).join('|');
  const mention = new RegExp(`(?<![\\w./-])(?:\\./)?(?:${spellings})(?![\\w/-]|\\.\\w)`, 'g');
  const quoted = commands.filter((command) => command.includes(base) && /\s/.test(command));
  const withoutCommand = (text: string, command: string) =>
    text.replaceAll(command, (_, index: number) => (ASKS_FOR_EDIT.test(text.slice(0, index)) ? base : ' '));

  const sentences = texts.flatMap((text) => text?.split(/\n|(?<=[.!?])\s/) ?? []);
  return sentences.some((original) => {
    const sentence = quoted.reduce(withoutCommand, original);
    return [...sentence.matchAll(mention)].some(({ 0: name, index }) =>
      asksForWork(sentence.slice(0, index), name, sentence.slice(index + name.length)),
    );
  });
}

function asksForWork(before: string, name: string, after: string): boolean {
  // A script called `test` or `check` is not named by that word.
  const isPlainWord = /^[a-z]+$/.test(name) && !before.endsWith('`');
  if (isPlainWord || FORBIDS.test(before)) return false;
  return ASKS_FOR_EDIT.test(before) || (!RUNS.test(before) && !ONLY_JUDGES.test(after));
}
