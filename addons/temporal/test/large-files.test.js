import { expect, test } from 'vitest';
import { plan, useServer } from './support/index.js';

const fleet = useServer();

test('files in Git LFS travel to the workers and back', async () => {
  const p = fleet({ 'prd.json': plan(1) }).script((a) => {
    a.write('new.psd', `${a.read('old.psd')} and more`);
    a.finish();
  });
  p.sh('git remote add origin "$SCRATCH/shop.git" && git lfs install && git lfs track "*.psd"');
  p.commit({ 'old.psd': 'a picture' });
  await p.worker('ant');
  await p.run(0);
  expect(p.sh('git clone -qb ralph/shop ../shop.git ../fresh && cat ../fresh/new.psd')).toBe('a picture and more');
});
