// Takes the terminal over, and gives it back as it was.
import fs from 'node:fs';
import readline from 'node:readline';
import { hasColour } from '../output.ts';
import { type Row, render } from '../rows.ts';

// The alternate screen, no cursor, no wrapping at the edge, and pasted text marked as such.
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
const LEAVE = '\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';

export interface Size {
  width: number;
  height: number;
}

/** A background job that touches the terminal's settings is stopped, and a run must not be. */
function isForeground(): boolean {
  try {
    const stat = fs.readFileSync('/proc/self/stat', 'utf8');
    const [, , group, , , foreground] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return group === foreground;
  } catch {
    return true;
  }
}

export const hasKeyboard = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY) && isForeground();

export const hasScreen = (): boolean => hasKeyboard() && process.env.TERM !== 'dumb' && !process.env.CI;

/** `onInput` gets each key but Ctrl+Z and Ctrl+L, which do what they do elsewhere. No key means: draw again. */
export function openScreen(onInput: (key?: readline.Key) => void) {
  const { stdin, stdout } = process;
  const colour = hasColour();
  let shown: string[] = [];
  let isEntered = false;

  function pressed(_: unknown, key: readline.Key): void {
    if (key.ctrl && key.name === 'l') repaint();
    else if (key.ctrl && key.name === 'z') {
      leave();
      process.kill(0, 'SIGTSTP');
    } else onInput(key);
  }

  function repaint(): void {
    shown = [];
    onInput();
  }

  function enter(): void {
    isEntered = true;
    shown = [];
    stdin.setRawMode(true).on('keypress', pressed).resume();
    stdout.write(ENTER);
  }

  function leave(): void {
    if (!isEntered) return;
    isEntered = false;
    stdout.write(LEAVE);
    stdin.setRawMode(false).off('keypress', pressed).pause();
  }

  readline.emitKeypressEvents(stdin);
  // A terminal that has hung up fails every call, and the run still has to end in good order.
  stdin.on('error', () => {});
  stdout.on('resize', repaint);
  process.on('exit', leave);
  enter();

  return {
    /** Writes only the rows that have changed, which matters on a slow connection. */
    draw(frame: (size: Size) => Row[]) {
      if (!isEntered && isForeground()) enter();
      if (!isEntered) return;
      const texts = frame({ width: stdout.columns || 80, height: stdout.rows || 24 }).map((row) => render(row, colour));
      const changes = texts.map((text, index) => (text === shown[index] ? '' : `\x1b[${index + 1}H\x1b[2K${text}`));
      shown = texts;
      if (changes.some(Boolean)) stdout.write(changes.join(''));
    },
    close() {
      leave();
      stdout.off('resize', repaint);
      process.off('exit', leave);
    },
  };
}
