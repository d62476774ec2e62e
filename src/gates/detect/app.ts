// The command that starts a project's web app on $PORT.
import { parseObject } from '../json.ts';
import { folderAt } from './ecosystem.ts';
import { dependenciesOf, managerOf, scriptsOf } from './javascript.ts';

/** These take a port only as a flag. Vite would move to the next port where one is taken. */
const PORT_FLAGS: [program: RegExp, flags: string][] = [
  [/\b(?:vite(?: dev| serve)?|react-router dev)(?: +-[^&|;]*)?$/, '--port $PORT --strictPort'],
  [/\b(?:next(?: dev)?|astro dev|nux[ti] dev|ng serve|webpack serve)(?: +-[^&|;]*)?$/, '--port $PORT'],
];
const SERVERS =
  /^(?:express|fastify|hono|koa|next|react-scripts|http-server|serve|@hapi\/hapi|@nestjs\/core|@remix-run\/\w+)$/;

export function detectApp(root: string): string | undefined {
  const folder = folderAt(root);
  if (folder.text('manage.py').includes('DJANGO_SETTINGS_MODULE')) {
    const python = folder.has('uv.lock')
      ? 'uv run python'
      : folder.has('poetry.lock')
        ? 'poetry run python'
        : folder.has('.venv')
          ? '.venv/bin/python'
          : 'python3';
    return `${python} manage.py runserver 127.0.0.1:$PORT --noreload`;
  }
  if (folder.list('bin').includes('rails') && folder.has('config.ru'))
    return 'bin/rails server --binding 127.0.0.1 --port $PORT';

  const manifest = parseObject(folder.read('package.json'));
  const [scripts, manager] = [scriptsOf(manifest), managerOf(folder)];
  const name = ['dev', 'start'].find((one) => scripts.has(one));
  if (!name) return undefined;
  const [command, script] = [`${manager} run ${name}`, scripts.get(name)?.trim() ?? ''];
  const [, flags] = PORT_FLAGS.find(([program]) => program.test(script)) ?? [];
  if (flags) return `${command}${manager === 'npm' ? ' --' : ''} ${flags}`;
  // Command-line tools and libraries have such scripts too, and those are not to be started unasked.
  const entry = script.split(/\s+/).findLast((word) => /\.[cm]?[jt]s$/.test(word));
  const listens = entry !== undefined && /\.listen\(|\bserve\(/.test(folder.text(entry));
  return listens || dependenciesOf(manifest).some((one) => SERVERS.test(one)) ? command : undefined;
}
