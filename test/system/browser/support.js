import { plan, project, story } from '../../support/project.js';
import { agentWith, html, server } from './apps.js';

/** The server-rendered app, unless `files` has another. */
export function site(turns, { app = { start: 'node server.js' }, files, env } = {}) {
  const stories = Object.keys(turns).map((_, at) =>
    story(at + 1, { acceptanceCriteria: ['It works', 'Verify in browser'] }),
  );
  const config = `commands:\n  lint: "true"\napp: ${JSON.stringify(app)}\n`;
  const all = {
    'prd.json': plan(stories),
    '.ralph/config.yaml': config,
    'server.js': server(),
    'page.html': html(),
    ...files,
  };
  return project(all, { env }).script(agentWith(turns));
}

export const shownOf = async (p, id = 'S1') => (await p.json('report')).landed.find((one) => one.id === id).shown;
export const promptsOf = (p, id) => p.calls().flatMap((call) => (call.story === id ? call.prompt : []));
