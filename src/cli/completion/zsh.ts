import { shellQuote } from '../../core/text.ts';
import { pattern } from './bash.ts';
import { type Level, valueFlagsOf } from './tree.ts';

/** Works both when it is sourced and as a file named `_ralph` in `fpath`. */
export function zshScript(levels: Level[]): string {
  const array = (items: readonly string[]) => `(${items.map(shellQuote).join(' ')})`;
  const described = (name: string, description: string) => (description ? `${name}:${description}` : name);
  const valueFlags = valueFlagsOf(levels);
  const choices = valueFlags
    .filter((flag) => flag.choices.length > 0)
    .map((flag) => `    ${pattern(flag.keys)}) offers=${array(flag.choices)} ;;`);
  const commands = levels.map(
    ({ path, words, flags }) => `    ${shellQuote(`${path} `)})
      offers=${array(words.map(({ name, description }) => described(name, description)))}
      flags=${array(flags.flatMap(({ names, description }) => names.map((name) => described(name, description))))} ;;`,
  );
  return `#compdef ralph ralph-loop
# Completion for Ralph. In ~/.zshrc, after compinit: eval "$(ralph completion zsh)"
_ralph() {
  local at=ralph flag= word
  local -a offers flags
  [[ $words[1] == *ralph-loop ]] && at='ralph loop'
  for word in "\${(@)words[2,CURRENT-1]}"; do
    if [[ -n $flag ]]; then flag=; continue; fi
    case "$at $word" in
      ${pattern(levels.slice(1).map(({ path }) => path))}) at="$at $word" ;;
      ${pattern(valueFlags.flatMap(({ keys }) => keys))}) flag=$word ;;
    esac
  done
  compset -P 1 '--*=' && flag=\${IPREFIX%=}
  case "$at $flag" in
${[...choices, ...commands].join('\n')}
  esac
  [[ $PREFIX == -* ]] && offers=("\${(@)flags}")
  if (( $#offers )); then _describe ralph offers; else _files; fi
}
if [[ $funcstack[1] == _ralph ]]; then _ralph "$@"; else compdef _ralph ralph ralph-loop; fi
`;
}
