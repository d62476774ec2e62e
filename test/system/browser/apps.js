// Two small apps, and an agent that builds on them.
import fs from 'node:fs';
import path from 'node:path';

const PACKAGES = path.join(import.meta.dirname, 'packages/node_modules');

export function installPackages(p) {
  if (!fs.existsSync(PACKAGES)) throw new Error(`These tests need \`npm ci\` in ${path.dirname(PACKAGES)}`);
  p.sh(`cp -a '${PACKAGES}' node_modules`);
}

export const check = (body) => `export default async (page) => {\n  await page.goto('/');\n  ${body}\n};\n`;
export const sees = (text) => `await page.getByText('${text}').waitFor({ timeout: 1500 });`;
export const ADD_CHECK = check(`await page.getByRole('button', { name: 'Add' }).click();\n  ${sees('New task')}`);

export const component = (inside = '') => `import { useState } from 'react';

export function App() {
  const [tasks, setTasks] = useState(['Water the plants']);
  return (
    <main style={{ font: '18px sans-serif', maxWidth: 480, margin: '24px auto', padding: 16 }}>
      <h1>Tasks</h1>
      <ul>{tasks.map((task, at) => <li key={at}>{task}</li>)}</ul>
      ${inside}
    </main>
  );
}
`;
export const ADD_BUTTON = `<button onClick={() => setTasks([...tasks, 'New task'])}>Add</button>`;

export const VITE_APP = {
  'package.json': JSON.stringify({
    name: 'tasks',
    type: 'module',
    scripts: { dev: 'vite' },
    dependencies: { react: '*', vite: '*' },
  }),
  '.gitignore': 'node_modules\n',
  'vite.config.js': "import react from '@vitejs/plugin-react';\n\nexport default { plugins: [react()] };\n",
  'index.html':
    '<!doctype html><meta name="viewport" content="width=device-width"><div id="root"></div><script type="module" src="/src/main.jsx"></script>\n',
  'src/main.jsx':
    "import { createRoot } from 'react-dom/client';\nimport { App } from './App.jsx';\n\ncreateRoot(document.getElementById('root')).render(<App />);\n",
  'src/App.jsx': component(),
};
export const VITE_START = 'npm run dev -- --port $PORT --strictPort';

/** It renders `page.html` with the tasks that have been posted to it. */
export const server = (port = 'process.env.PORT') => `const tasks = [];
require('node:http').createServer((request, response) => {
  if (request.method === 'POST') tasks.push('New task');
  const page = require('node:fs').readFileSync('page.html', 'utf8');
  response.writeHead(page.includes('CRASH') ? 500 : 200, { 'content-type': 'text/html' });
  response.end(page.replace('TASKS', tasks.map((task) => '<li>' + task + '</li>').join('')));
}).listen(${port}, '127.0.0.1');
`;
export const html = (more = '') => `<!doctype html><h1>Tasks</h1><ul>TASKS</ul>${more}\n`;
export const ADD_FORM = '<form method="post"><button>Add</button></form>';

/** For each story a list of turns, of which the last is repeated. A turn has files to write, a check to cite and a command. */
export const agentWith = (turns) => `async (a) => {
  const own = ${JSON.stringify(turns)}[a.story];
  const { cite, sh = 'true', ...files } = own[a.attempt - 1] ?? own.at(-1);
  for (const [file, text] of Object.entries(files)) a.write(file, text);
  a.sh(sh);
  a.end((cite ? '<evidence criterion="1">browser: ' + cite + '</evidence>' : 'Done.') + '\\n<promise>DONE</promise>');
}`;
