import { effectiveConfig, type Setting } from '../../app/effective-config.ts';
import { line } from '../../core/line.ts';
import { indented } from '../../tui/lines.ts';
import { outputWidth, print, printLines } from '../../tui/output.ts';
import { hang, type Row, span, stack } from '../../tui/rows.ts';
import { type Invocation, printJson } from '../context.ts';

const ROOMY = 60;

export async function config({ json, project }: Invocation): Promise<void> {
  const { settings, warnings } = await effectiveConfig((await project()).root);
  if (json) return printJson({ settings, warnings });
  const width = outputWidth();
  const originOf = ({ from }: Setting) => from.join(' + ');
  const rank = (origin: string) => ['detected', 'default'].indexOf(origin);
  const origins = [...new Set(settings.map(originOf))].sort((a, b) => rank(a) - rank(b));
  const keyWidth = Math.max(...settings.map(({ key }) => key.length)) + 2;
  const rowsOf = (setting: Setting): Row[] => {
    const look = { width, style: setting.value === null ? ('dim' as const) : undefined };
    return width >= Math.max(ROOMY, keyWidth * 2)
      ? hang([span(`  ${setting.key.padEnd(keyWidth)}`)], textOf(setting), look)
      : indented(`${setting.key}: ${textOf(setting)}`, 2, look);
  };
  const blocks = origins.map((origin) => [
    ...hang([], `${rank(origin) === -1 ? 'From ' : ''}${origin}`.replace(/^d/, 'D'), { width, style: 'bold' }),
    ...settings.filter((setting) => originOf(setting) === origin).flatMap(rowsOf),
  ]);
  print(stack(...blocks));
  printLines(warnings.map((warning) => line('warning', warning)));
}

function textOf({ value, meaning }: Setting): string {
  const items = [value ?? meaning ?? 'none'].flat();
  return items.map((item) => (typeof item === 'string' ? item : JSON.stringify(item))).join('\n');
}
