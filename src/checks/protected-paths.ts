// What no story may change: Ralph's config, and the `never_touch` paths.
import type { Guard } from '../core/check.ts';
import { CONFIG_FILES } from '../core/config.ts';
import { matches } from '../sys/globs.ts';

export const PUT_BACK =
  'Ralph has put that back. Do the work without that change. If it cannot be done so, say that you are blocked.';

export const protectedPaths: Guard = ({ changed, job }) =>
  [...changed].flatMap((path) => {
    const isConfig = CONFIG_FILES.some((file) => file === path);
    if (!isConfig && !matches(path, job.settings.neverTouch)) return [];
    const text = isConfig
      ? `it changed ${path}, Ralph's config, which only you can change`
      : `it changed ${path} (to allow that, narrow never_touch in the config)`;
    return { kind: 'protected-path', consequence: 'fail', text, path, advice: PUT_BACK, repair: { path } };
  });
