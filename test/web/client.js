import { onTestFinished } from 'vitest';

/** Talks to a server as its page does. */
export async function signIn({ link, origin }) {
  const [cookie] = (await fetch(link, { redirect: 'manual' })).headers.get('set-cookie').split(';');
  const url = (resource, query) => `${origin}/api/${resource}?${new URLSearchParams(query)}`;
  const get = async (resource, query) => (await fetch(url(resource, query), { headers: { cookie } })).json();

  async function post(project, request, headers = { origin }) {
    const body = typeof request === 'string' ? request : JSON.stringify(request);
    const response = await fetch(url('requests', { project }), {
      method: 'POST',
      headers: { cookie, ...headers },
      body,
    });
    return { status: response.status, ...(await response.json()) };
  }

  /** The messages of the stream, as they arrive. */
  function listen(project) {
    const leaving = new AbortController();
    const messages = [];
    const dataOf = (type) => messages.flatMap(({ event, data }) => (event === type ? [data] : []));
    const read = async () => {
      const { body } = await fetch(url('events', { project }), { headers: { cookie }, signal: leaving.signal });
      let rest = '';
      for await (const text of body.pipeThrough(new TextDecoderStream())) {
        const blocks = (rest + text).split('\n\n');
        rest = blocks.pop();
        for (const block of blocks) {
          const { data, ...fields } = Object.fromEntries(block.split('\n').map((line) => line.split(/: (.*)/s)));
          messages.push({ ...fields, data: JSON.parse(data) });
        }
      }
    };
    read().catch(() => {});
    onTestFinished(() => leaving.abort());
    return {
      dataOf,
      close: () => leaving.abort(),
      view: () => dataOf('view').at(-1),
      texts: () =>
        dataOf('entries')
          .flat()
          .flatMap(({ lines }) => lines.map(({ text }) => text)),
    };
  }
  return { cookie, get, post, listen };
}
