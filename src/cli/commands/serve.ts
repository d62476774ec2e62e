import { once } from 'node:events';
import { renderUnicodeCompact } from 'uqr';
import { findProject, REACHED_AS } from '../../app/projects.ts';
import { recordedRuns } from '../../app/views/follow.ts';
import type { Project } from '../../config/project.ts';
import { shellQuote } from '../../core/text.ts';
import { locatePlan } from '../../plan-store/plans.ts';
import { isLoopback, isTailnet, parseAddress, parseHostName } from '../../web/address.ts';
import { createCatalog } from '../../web/catalog.ts';
import { type Serving, startServer } from '../../web/server.ts';
import { type Handler, printJson } from '../context.ts';

export const serve: Handler<{ listen?: string; allowHost?: string[] }> = async (invocation) => {
  const { flags, json, project, projectName } = invocation;
  const address = parseAddress(flags.listen);
  const names = (flags.allowHost ?? []).map(parseHostName);
  const opensOn =
    projectName === undefined ? '' : `#${new URLSearchParams({ project: findProject(projectName).name })}`;
  const catalog = createCatalog(await project().then(ifInUse, () => undefined));
  const stopped = Promise.race(['SIGINT', 'SIGTERM', 'SIGHUP'].map((signal) => once(process, signal)));
  const serving = await startServer({ address, names, catalog });

  const [url = '', ...others] = serving.links.map((link) => link + opensOn);
  if (json) printJson({ url });
  else {
    const also = others.map((link) => `Also at ${link}`);
    const warning = 'Whoever has this link can steer your agents.';
    const notes = [warning, ...advice(serving), 'Ctrl+C closes the page. Runs go on.'];
    process.stdout.write(`${[qrCode(url), '', url, ...also, '', ...notes].join('\n')}\n`);
  }
  await stopped;
  serving.close();
};

/** Any folder can be opened as a project. One whose plan is broken is in use too, and the page says what is wrong. */
async function ifInUse(project: Project): Promise<Project | undefined> {
  const isInUse = recordedRuns(project).length > 0 || (await locatePlan(project).then(Boolean, () => true));
  return isInUse ? project : undefined;
}

/** Its blocks are the light part. Where there is colour they are made so, since not every camera reads a negative. */
function qrCode(url: string): string {
  const rows = renderUnicodeCompact(url, { border: 2 }).split('\n');
  const hasColour = process.stdout.isTTY && process.stdout.hasColors();
  return rows.map((row) => (hasColour ? `\x1b[97;40m${row}\x1b[0m` : row)).join('\n');
}

function advice({ ip, port }: Serving): string[] {
  if (isTailnet(ip)) return [];
  if (!isLoopback(ip)) return ['It is plain HTTP: use it only on a network that you trust.'];
  const host = shellQuote(process.env[REACHED_AS] ?? 'THIS-MACHINE');
  return [
    'It works on this machine only. For a phone, either:',
    '  ralph serve --listen "$(tailscale ip -4)"',
    `  ssh -N -L ${port}:${ip.includes(':') ? `[${ip}]` : ip}:${port} ${host}`,
  ];
}
