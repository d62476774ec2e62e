// A child can leave its process group and outlive its parent, but it keeps its environment. So Ralph marks that.

/** A list, outermost first, because Ralph may run inside Ralph. Each mark reads `owner/child`. */
export const MARKS = 'RALPH_MARKS';

const instance = `${process.pid}-${Math.random().toString(36).slice(2, 10)}`;
let prefix = ownerPrefix(instance);
let children = 0;

export function ownerPrefix(owner: string): string {
  return `${encodeURIComponent(owner)}/`;
}

/** Every later child's mark starts with this run's id. */
export function setOwner(id: string): void {
  prefix = ownerPrefix(id);
}

export const marksIn = (value: string | undefined): string[] => value?.split(',').filter(Boolean) ?? [];

/** Ralph's environment with `changes` applied, where undefined removes a variable, and with a new mark. */
export function markedEnvironment(changes: Record<string, string | undefined> = {}): {
  env: Record<string, string>;
  mark: string;
} {
  const mark = `${prefix}${instance}-${++children}`;
  const env: Record<string, string> = {};
  for (const [name, value] of Object.entries({ ...process.env, ...changes })) {
    if (value !== undefined) env[name] = value;
  }
  env[MARKS] = [...marksIn(process.env[MARKS]), mark].join(',');
  return { env, mark };
}
