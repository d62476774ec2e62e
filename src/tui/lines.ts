import type { Line, Tone } from '../core/line.ts';
import { hang, type Row, rowWidth, type Style, spaces, span } from './rows.ts';
import { wrapCommand } from './width.ts';

/** Each tone has a mark of its own, so that none depends on colour. */
const LOOKS: Record<Tone, { mark: string; markStyle?: Style; style?: Style }> = {
  title: { mark: '', style: 'bold' },
  info: { mark: '' },
  quiet: { mark: '', style: 'dim' },
  good: { mark: '✓ ', markStyle: 'green', style: 'green' },
  warning: { mark: '! ', markStyle: 'yellow', style: 'yellow' },
  bad: { mark: '✗ ', markStyle: 'red', style: 'red' },
  speech: { mark: '  │ ', markStyle: 'magenta' },
  tool: { mark: '  › ', markStyle: 'cyan' },
  'tool-ok': { mark: '  ✓ ', markStyle: 'green', style: 'dim' },
  'tool-failed': { mark: '  ✗ ', markStyle: 'red' },
  output: { mark: '    ', style: 'dim' },
  command: { mark: '  ', style: 'cyan' },
};

/** `margin` goes before every row. */
export function lineRows({ tone, text }: Line, width: number, margin: Row = []): Row[] {
  const { mark, markStyle, style } = LOOKS[tone];
  const [lead, room] = [span(mark, markStyle), width - rowWidth(margin)];
  if (tone === 'command' && margin.length === 0) return commandRows(text, width, mark.length);
  // An agent's words keep their bar all the way down, so that none of them can pass for Ralph's.
  const rows =
    tone === 'speech'
      ? hang([], text, { width: room - mark.length }).map((row) => [lead, ...row])
      : hang([lead], text, { width: room, style });
  return rows.map((row) => [...margin, ...row]);
}

export const commandRows = (command: string, width: number, indent: number): Row[] =>
  wrapCommand(span(command).text, width, indent).map((text) => [span(text, 'cyan')]);

export const indented = (text: string, indent: number, look: { width: number; style?: Style }): Row[] =>
  hang([spaces(indent)], text, look);
