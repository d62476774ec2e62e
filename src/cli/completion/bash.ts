import { shellQuote } from '../../core/text.ts';
import { type Level, valueFlagsOf } from './tree.ts';

export const pattern = (keys: string[]): string => keys.map(shellQuote).join('|');

/** For bash 3.2 and later. An empty reply falls back to file names. */
export function bashScript(levels: Level[]): string {
  const joined = (words: readonly string[]) => shellQuote(words.join(' '));
  const valueFlags = valueFlagsOf(levels);
  const choices = valueFlags
    .filter((flag) => flag.choices.length > 0)
    .map((flag) => `    ${pattern(flag.keys)}) words=${joined(flag.choices)} ;;`);
  const commands = levels.map(
    ({ path, words, flags }) =>
      `    ${shellQuote(`${path} `)}) words=${joined(words.map(({ name }) => name))} flags=${joined(flags.flatMap(({ names }) => names))} ;;`,
  );
  return `# Completion for Ralph. In ~/.bashrc: eval "$(ralph completion bash)"
_ralph() {
  local at=ralph flag= words= flags= word current=\${COMP_WORDS[COMP_CWORD]}
  [[ $1 == *ralph-loop ]] && at='ralph loop'
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    # Bash makes three words of --flag=value.
    if [[ $flag ]]; then [[ $word == = ]] || flag=; continue; fi
    case "$at $word" in
      ${pattern(levels.slice(1).map(({ path }) => path))}) at="$at $word" ;;
      ${pattern(valueFlags.flatMap(({ keys }) => keys))}) flag=$word ;;
    esac
  done
  [[ $current == = ]] && current=
  case "$at $flag" in
${[...choices, ...commands].join('\n')}
  esac
  [[ $current == -* ]] && words=$flags
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _ralph ralph ralph-loop
`;
}
