import { expect, test } from 'vitest';
import { NODE_SHOP, proofOf, withWork } from './support.js';

test('code is the product whatever its name, but for what configures a tool or is generated', async () => {
  const product = [
    'app/.server/auth.ts',
    'bin/cli',
    'src/app.config.ts',
    'src/generatedInvoices.js',
    'views/index.ejs',
  ];
  const others = ['.github/label.js', 'LICENSE', 'src/__generated__/api.ts', 'vite.config.ts'];
  const textOf = (file) => (file === 'bin/cli' ? '#!/bin/sh\necho 1\n' : `start(${file.length});\n`);
  const { unnoticed } = await proofOf(
    withWork(NODE_SHOP, Object.fromEntries([...product, ...others].map((file) => [file, textOf(file)]))),
  );
  expect(unnoticed.map(({ path }) => path)).toEqual(product);
});
