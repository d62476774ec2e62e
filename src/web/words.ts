// Ralph's messages name terminal commands. The page has a button for most of them.
import type { Line } from '../core/line.ts';

const BUTTONS: Record<string, string> = {
  run: 'Start',
  loop: 'Start',
  pause: 'Pause',
  continue: 'Continue',
  stop: 'Stop',
  say: 'Note',
  status: 'Stories',
  report: 'Report',
  watch: 'Live',
  'story add': 'Add',
  'story split': 'Split',
  'story skip': 'Skip',
  'story done': 'Done',
  'story retry': 'Retry',
  'story fix': 'Fix',
  'story reject': 'Reject',
};

/** As `shellQuote` writes it. A comma or a full stop at its end belongs to the sentence. */
const WORD = String.raw`(?:'[^']*'|\\'|[\w@%+=:/-]|[.,](?=\S))+`;
const COMMAND = `ralph (${Object.keys(BUTTONS).join('|')})((?: (?:"[A-Z]+"|${WORD}))*)`;
/** In backticks, or after a colon and up to the end of its clause. */
const MENTION = new RegExp(`\`${COMMAND}\`|: ${COMMAND}(?=[.,](?: |$)|$)`, 'g');
/** Start takes no task, number or new flag, so such a command stands. */
const PLAIN_START = new RegExp(`^(?: --resume| --prd ${WORD})?$`);
/** A last sentence that only names the button which is in sight anyway. */
const ONWARD = /(?:^| )(?:Go on|Try again) with: ralph (?:continue|run|loop)\b[^"\n]*$/;
const HOW_TO_ANSWER = new RegExp(`Answer with: ralph story retry ${WORD} "ANSWER"`);
const HOW_TO_ALLOW = new RegExp(String.raw` \(to [^():]+: ralph story retry ${WORD} --allow ${WORD}\)`, 'g');

/** Why a story failed, without the command that the Retry button stands for. */
export const reasonAlone = (text: string): string => text.replace(HOW_TO_ALLOW, '');

export function withButtons(text: string): string {
  return reasonAlone(text)
    .replace(ONWARD, '')
    .replace(HOW_TO_ANSWER, 'Answer under “Needs you”')
    .replace(MENTION, (whole, quoted, quotedRest, bare, bareRest, at: number, all: string) => {
      const [button, rest] = [BUTTONS[quoted ?? bare], quotedRest ?? bareRest];
      if (button === 'Start' && !PLAIN_START.test(rest)) return whole;
      if (quoted) return `“${button}”`;
      const lead = /\b(?:with|from|then)$/.test(all.slice(0, at)) ? ' ' : ': ';
      return `${lead}“${button}”${at + whole.length === all.length ? '.' : ''}`;
    });
}

/** A message whose last sentence may be its remedy. */
export function remedyApart(text: string): { reason: string; remedy?: string } {
  const [, reason, last] = /^(.*[.?!]) ([A-Z].*)$/s.exec(text) ?? [];
  return reason && last && /`|: ralph /.test(last) ? { reason, remedy: withButtons(last) } : { reason: text };
}

/** Not output, an agent's speech or a command to copy. */
export const isRalphs = ({ tone }: Line): boolean => ['info', 'good', 'warning', 'bad'].includes(tone);

export function lineForPage(line: Line): Line[] {
  if (!isRalphs(line)) return [line];
  const text = withButtons(line.text);
  return text === '' ? [] : [{ ...line, text }];
}
