import type { Git } from './git.ts';

/** Those of `files` that git does not ignore. */
export async function committable(git: Git, files: readonly string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const { stdout } = await git.try(['check-ignore', '-z', '--stdin'], { input: files.join('\0') });
  const ignored = stdout.toString('utf8').split('\0');
  return files.filter((file) => !ignored.includes(file));
}
