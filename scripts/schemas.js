// Writes schemas/ from the schemas in the source. With --check, writes nothing and fails if they are out of date.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { root } from './root.js';

const contents = `
  export { toJSONSchema } from 'zod';
  export { configJsonSchema } from './src/app/config/json-schema.ts';
  export { planSchema } from './src/plan/schema.ts';
`;
const bundle = await build({ stdin: { contents, resolveDir: root }, bundle: true, format: 'esm', write: false });
const source = await import(
  `data:text/javascript;base64,${Buffer.from(bundle.outputFiles[0].text).toString('base64')}`
);

const schemas = {
  'schemas/config.schema.json': source.configJsonSchema(),
  'schemas/prd.schema.json': source.toJSONSchema(source.planSchema, { io: 'input' }),
};

for (const [name, schema] of Object.entries(schemas)) {
  const file = path.join(root, name);
  const text = `${JSON.stringify(schema, null, 2)}\n`;
  if (!process.argv.includes('--check')) {
    fs.writeFileSync(file, text);
  } else if (!fs.existsSync(file) || fs.readFileSync(file, 'utf8') !== text) {
    console.error(`${name} is out of date. Run: node scripts/schemas.js`);
    process.exitCode = 1;
  }
}
