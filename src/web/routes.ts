import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { compress } from 'hono/compress';
import { streamSSE } from 'hono/streaming';
import { commitDetail } from '../app/views/commit-detail.ts';
import { keptEditPatch } from '../app/views/kept-edit.ts';
import { report } from '../app/views/report.ts';
import { readScreenshot } from '../app/views/screenshot.ts';
import { storyDetail } from '../app/views/story-detail.ts';
import { RalphError, usageError } from '../core/errors.ts';
import { MOST_REQUEST_BYTES } from '../core/limits.ts';
import { checkHost, checkOrigin, checkToken, secureHeaders } from './access.ts';
import { STAGES } from './api.ts';
import { asset } from './assets.ts';
import type { Catalog } from './catalog.ts';
import { perform } from './perform.ts';
import { parseRequest } from './requests.ts';
import { stageOutputs } from './stage-outputs.ts';
import { streamProject } from './stream.ts';
import { faultOf, summarise } from './views.ts';

const misuse = (message: string, next = 'Reload the page.') => usageError(message, next);

export function createRoutes(options: { token: string; port: number; names: string[]; catalog: Catalog }) {
  const { names, catalog } = options;
  const project = (c: Context) => catalog.open(c.req.query('project') ?? '');
  const tooLong = { message: 'That is too long to send.', next: 'Shorten it.' };

  return (
    new Hono()
      .use(secureHeaders, checkHost(names))
      // These two hold no secret, and the refusal needs them.
      .get('/page.css', compress(), asset('page.css'))
      .get('/icon.svg', asset('icon.svg'))
      .use(checkToken(options))
      .get('/', asset('index.html'))
      .get('/page.js', compress(), asset('page.js'))
      .use('/api/*', checkOrigin)
      .get('/api/events', async (c) => {
        const opened = await project(c);
        // Without this, nginx holds the events back.
        c.header('X-Accel-Buffering', 'no');
        return streamSSE(c, (stream) => streamProject(opened, stream));
      })
      .get('/api/screenshot', async (c) => {
        const image = readScreenshot(await project(c), c.req.query('file') ?? '');
        return image ? c.body(image, 200, { 'Content-Type': 'image/png' }) : c.notFound();
      })
      .get('/api/*', compress())
      .get('/api/projects', async (c) => c.json(await summarise(catalog)))
      .get('/api/report', async (c) => c.json(await report(await project(c))))
      .get('/api/commit', async (c) => c.json(await commitDetail(await project(c), c.req.query('commit') ?? '')))
      .get('/api/story', async (c) => c.json(await storyDetail(await project(c), c.req.query('story') ?? '')))
      .get('/api/edit', async (c) => c.json(await keptEditPatch(await project(c), c.req.query('edit') ?? '')))
      .get('/api/stage', async (c) => {
        const stage = STAGES.find((name) => name === c.req.query('stage'));
        if (!stage) throw misuse('The loop has no such step.');
        return c.json(stageOutputs(await project(c), stage));
      })
      .post(
        '/api/requests',
        bodyLimit({ maxSize: MOST_REQUEST_BYTES, onError: (c) => c.json({ error: tooLong }, 413) }),
        async (c) => {
          const body = await c.req.json().catch(() => Promise.reject(misuse('The request is not JSON.')));
          return c.json(await perform(await project(c), parseRequest(body)));
        },
      )
      .notFound((c) => c.json({ error: faultOf(misuse('There is nothing at this address.')) }, 404))
      .onError((error, c) => c.json({ error: faultOf(error) }, error instanceof RalphError ? 400 : 500)).fetch
  );
}
