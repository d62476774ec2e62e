// Writes schemas/ and docs/reference.md from the source. With --check, writes nothing and fails if they are out of date.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { reference } from './reference.js';
import { root } from './root.js';

const contents = `
  export { toJSONSchema } from 'zod';
  export { configJsonSchema } from './src/config/json-schema.ts';
  export { createProgram } from './src/cli/program.ts';
  export { planSchema } from './src/plan/schema.ts';
`;
const bundle = await build({
  stdin: { contents, resolveDir: root },
  bundle: true,
  format: 'esm',
  platform: 'node',
  mainFields: ['module', 'main'],
  banner: { js: 'const require = process.getBuiltinModule;' },
  write: false,
});
const source = await import(
  `data:text/javascript;base64,${Buffer.from(bundle.outputFiles[0].text).toString('base64')}`
);

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const files = {
  'schemas/config.schema.json': json(source.configJsonSchema()),
  'schemas/prd.schema.json': json(source.toJSONSchema(source.planSchema, { io: 'input' })),
  'docs/reference.md': reference(source.createProgram(), source.configJsonSchema()),
};

for (const [name, text] of Object.entries(files)) {
  const file = path.join(root, name);
  if (!process.argv.includes('--check')) {
    fs.writeFileSync(file, text);
  } else if (!fs.existsSync(file) || fs.readFileSync(file, 'utf8') !== text) {
    console.error(`${name} is out of date. Run: npm run generate`);
    process.exitCode = 1;
  }
}
