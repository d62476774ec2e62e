import { type Flag, type Level, valueFlagsOf } from './tree.ts';

const quote = (text: string) => `'${text.replace(/[\\']/g, '\\$&')}'`;

function flagArguments({ names, description, takesValue, choices }: Flag): string {
  const spellings = names.map((name) => (name.startsWith('--') ? `-l ${name.slice(2)}` : `-s ${name.slice(1)}`));
  const value = choices.length > 0 ? `-x -a ${quote(choices.join(' '))}` : '-r -F';
  return [...spellings, ...(takesValue ? [value] : []), '-d', quote(description)].join(' ');
}

export function fishScript(levels: Level[]): string {
  const rules = levels.flatMap(({ path, words, flags }) =>
    [
      ...words.map(({ name, description }) => `-f -a ${quote(name)} -d ${quote(description)}`),
      ...flags.map(flagArguments),
    ].map((rule) => `complete -c ralph -n ${quote(`__ralph_at ${path}`)} ${rule}`),
  );
  const paths = levels.map(({ path }) => quote(path));
  const valueFlags = valueFlagsOf(levels).flatMap(({ keys }) => keys.map(quote));
  return `# Completion for Ralph. Save it: ralph completion fish > ~/.config/fish/completions/ralph.fish
function __ralph_at
    set -l at ralph
    set -l flag
    for word in (commandline -opc)[2..-1]
        if test -n "$flag"
            set flag
        else if contains -- "$at $word" ${paths.join(' ')}
            set at "$at $word"
        else if contains -- "$at $word" ${valueFlags.join(' ')}
            set flag $word
        end
    end
    test "$at" = "$argv"
end
${rules.join('\n')}
complete -c ralph-loop -w 'ralph loop'
`;
}
