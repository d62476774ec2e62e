// Gives a clean checkout the files that only a workspace has.
import fs from 'node:fs';
import path from 'node:path';
import { isLogOrCache, kindOfFolder } from '../../core/generated.ts';
import { statIn } from '../../git/disk.ts';
import { entriesOf } from '../ignored.ts';

/** A hidden folder is a tool's, which writes to it, unless it holds packages. */
const REWRITTEN = /(?:^|\/)\.(?!v?env|tox|nox|yarn|pnpm|pixi|conda|direnv|bundle)[^/]+$/;
const CLONE = fs.constants.COPYFILE_FICLONE;

/**
 * Links each package by itself. A link among them is copied as it is, so one to a package of the monorepo leads to
 * the checkout that it is in, and not back to the workspace.
 */
function linkPackages(from: string, to: string): void {
  fs.mkdirSync(to, { recursive: true });
  for (const entry of entriesOf(from).filter(({ name }) => !/^\.(?:cache|vite|tmp|ralph)/.test(name))) {
    const [source, target] = [path.join(from, entry.name), path.join(to, entry.name)];
    if (entry.isDirectory() && /^(?:@|\.bin$)/.test(entry.name)) linkPackages(source, target);
    else if (entry.isFile()) fs.copyFileSync(source, target, CLONE);
    else fs.symlinkSync(entry.isSymbolicLink() ? fs.readlinkSync(source) : source, target);
  }
}

/**
 * Files are copied. Dependencies are too large for that, so they are linked, where the checkout `isBare` or lacks them.
 * Build output is never linked, as a build would then write to the workspace's.
 */
export function bringIn(
  from: string,
  to: string,
  names: readonly string[],
  { isBare = false, withOutput = false },
): void {
  for (const name of names.map((one) => one.replace(/\/$/, ''))) {
    const [source, target, stat] = [path.join(from, name), path.join(to, name), statIn(from, name)];
    if (stat?.isDirectory() && entriesOf(source).length === 0 && !statIn(to, name))
      fs.mkdirSync(target, { recursive: true });
    // CMake's has the workspace's paths in it.
    if (stat?.isDirectory() && fs.existsSync(path.join(source, 'CMakeCache.txt'))) continue;
    const isOutput = kindOfFolder(path.basename(name)) === 'output' || REWRITTEN.test(name);
    const isWanted = stat?.isDirectory() ? (isOutput ? withOutput : isBare || !fs.existsSync(target)) : true;
    // Python's caches of bytecode would be shared otherwise.
    if (!isWanted || (stat && isLogOrCache(name) && stat.isDirectory())) continue;
    fs.rmSync(target, { recursive: true, force: true });
    fs.mkdirSync(path.dirname(target), { recursive: true });
    if (stat?.isFile()) fs.copyFileSync(source, target, CLONE);
    else if (stat?.isDirectory() && path.basename(name) === 'node_modules') linkPackages(source, target);
    else if (stat?.isDirectory() && isOutput) {
      const filter = (file: string) => !/\/(?:incremental|cache|release)$/.test(file.slice(source.length));
      fs.cpSync(source, target, {
        recursive: true,
        preserveTimestamps: true,
        verbatimSymlinks: true,
        mode: CLONE,
        filter,
      });
    } else if (stat) fs.symlinkSync(source, target);
  }
}
