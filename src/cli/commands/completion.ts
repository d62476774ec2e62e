// Shell completion. At each Tab the scripts ask `ralph __complete`, and complete a file where that offers nothing.
import type { Command, Option } from 'commander';
import { engineNames } from '../../app/engines.ts';

export const SCRIPTS = {
  bash: `# Completion for Ralph. In ~/.bashrc: eval "$(ralph completion bash)"
_ralph() {
  local offer description
  COMPREPLY=()
  while read -r offer description; do
    COMPREPLY+=("$offer")
  done < <(ralph __complete -- "\${COMP_WORDS[@]:0:COMP_CWORD+1}" 2>/dev/null)
}
complete -o default -F _ralph ralph ralph-loop
`,
  // Works both when it is sourced and as a file named `_ralph` in `fpath`.
  zsh: `#compdef ralph ralph-loop
# Completion for Ralph. In ~/.zshrc, after compinit: eval "$(ralph completion zsh)"
_ralph() {
  local -a offers
  offers=(\${(f)"$(ralph __complete -- "\${(@)words[1,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  offers=("\${(@)offers/$'\\t'/:}")
  compset -P 1 '--*='
  if (( $#offers )); then _describe ralph offers; else _files; fi
}
if [[ $funcstack[1] == _ralph ]]; then _ralph "$@"; else compdef _ralph ralph ralph-loop; fi
`,
  fish: `# Completion for Ralph. Save it: ralph completion fish > ~/.config/fish/completions/ralph.fish
function __ralph_ask
    set -l current (commandline -ct)
    set -l flag (string match -r -- '^--[^=]*=' "$current")
    set -g __ralph_offers "$flag"(ralph __complete -- (commandline -opc) "$current" 2>/dev/null)
    set -q __ralph_offers[1]
end
complete -c ralph -n __ralph_ask -f -a '$__ralph_offers'
complete -c ralph-loop -w 'ralph loop'
`,
};

const ENGINE_FLAGS = ['--engine', '--tool', '--fallback', '--escalate'];

/** What may stand for the last word of a command line: one offer a line, with its description after a tab. */
export function complete(program: Command, [name = '', ...typed]: string[]): string {
  // Bash makes three words of --flag=value, and the others one.
  const words = typed.flatMap((word) => /^(--[^=]+)(=)(.*)/.exec(word)?.slice(1) ?? word);
  const current = (words.pop() ?? '').replace(/^=$/, '');
  const help = program.createHelp();
  const flagsOf = (command: Command) => [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
  let command = program;
  /** It still needs its value. */
  let flag: Option | undefined;
  for (const word of [...(name.endsWith('ralph-loop') ? ['loop'] : []), ...words.filter((word) => word !== '=')]) {
    if (!flag) command = command.commands.find((one) => one.name() === word) ?? command;
    flag = flag
      ? undefined
      : flagsOf(command).find(({ required, short, long }) => required && [short, long].includes(word));
  }

  function offers(): readonly string[] {
    if (flag) return ENGINE_FLAGS.includes(flag.long ?? '') ? engineNames : (flag.argChoices ?? []);
    if (current.startsWith('-')) {
      return flagsOf(command).flatMap(({ short, long, description }) =>
        [short, long].flatMap((spelling) => (spelling ? `${spelling}\t${description}` : [])),
      );
    }
    const subcommands = help.visibleCommands(command).map((one) => `${one.name()}\t${help.subcommandDescription(one)}`);
    return command.registeredArguments[0]?.argChoices ?? subcommands;
  }
  return offers()
    .flatMap((offer) => (offer.startsWith(current) ? `${offer}\n` : []))
    .join('');
}
