import fc from 'fast-check';
import { plan, project } from '../support/project.js';

export const TEN_LINES = 'a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n';

/** A project whose agent runs these shell commands, one for each story in turn, then does its work and claims it. */
export function shop(commands, files = {}, options = {}) {
  const all = [commands].flat();
  const p = project({ 'prd.json': plan(all.length), 'long.txt': TEN_LINES, ...files }, options);
  for (const [i, command] of all.entries()) p.write(`../S${i + 1}.sh`, command);
  return p.script((a) => {
    a.sh(`sh -e "$SCRATCH/${a.story}.sh"`);
    if (a.read(`${a.env.SCRATCH}/give-up.flag`)) a.say('<promise>BLOCKED: no way</promise>');
    else a.finish();
  });
}

/** Makes the agent say BLOCKED after its commands. */
export const giveUp = (p) => p.write('../give-up.flag', 'yes');

/** All that the user has not committed: what is staged, what is not, and the content of untracked files. */
export const uncommitted = (p) =>
  p.sh(`git status --porcelain -uall -- . ':!progress.txt'; git stash list --format='%H %gs'
    { git diff --cached --binary -U0; git diff --binary -U0; } | grep -av '^index \\|^@@' | cat -v
    git ls-files -z --others --exclude-standard -- . ':!progress.txt' | xargs -0r cksum | cat -v`);

/** A commit's files, apart from the plan and the progress. */
export const workOf = (p, commit) => p.filesOf(commit).filter((file) => !/(prd\.json|progress\.txt)$/.test(file));

export const refsOf = (p, kind) => p.lines(`git for-each-ref --format='%(refname)' refs/ralph/${kind}`);

/** Staged, unstaged, partly staged, deleted, renamed, untracked, a link, a mode, a binary, odd names, and a stash. */
export function makeDirty(p) {
  p.sh(`for f in gone old tool.sh stashed; do echo $f > $f; done; printf '\\0\\1' > logo.bin
    git add -A; git commit -qm more
    for n in 1 2; do echo $n >> stashed; git stash -q; done
    sed -i s/a/staged/ long.txt; git add long.txt; sed -i s/c/unstaged/ long.txt
    echo mine >> notes.txt; rm gone; git mv old new; chmod +x tool.sh; printf '\\0\\2' > logo.bin
    mkdir drafts; echo idea > drafts/idea.md; echo later > intended; git add -N intended
    echo odd > ':(top)*[a] "ü".txt'; echo odd > "$(printf 'two\\nlines')"; echo odd > "$(printf 'caf\\351')"
    echo odd > ./--force; ln -s notes.txt link`);
  return uncommitted(p);
}

const MENU = [
  'git add -A; git commit -qm wip',
  'git commit -qa --amend -m amended',
  'git reset -q --hard',
  'git reset -q --hard HEAD~',
  'git reset -q --soft HEAD~',
  'git reset -q HEAD~',
  'git rm -q --cached intended; git stash -qu',
  'git stash clear',
  'git stash -q; git stash pop',
  'git clean -qfd',
  'git checkout -q .',
  'git checkout -qf main',
  'git checkout -qb side',
  'git checkout -qf --detach HEAD~',
  'git checkout -qf main; git commit -q --allow-empty -m direct',
  'git checkout -qf main; git merge -q ralph/shop',
  'git branch -f main HEAD',
  'git branch -M main',
  'git branch -qD main',
  'git checkout -qf main; git branch -qD ralph/shop',
  'git reset -q --hard; git rebase -q --force-rebase main',
  'touch .git/index.lock',
];

/** Checks `holds` on scripts of a few commands from the menu. SEED and RUNS choose other scripts, and more. */
export function forAnyGames(runs, holds) {
  const game = fc.constantFrom(...MENU).map((command) => `(${command}) >&2 || true`);
  const script = fc.array(game, { minLength: 1, maxLength: 4 }).map((games) => games.join('\n'));
  const [seed, numRuns] = [Number(process.env.SEED ?? 8), Number(process.env.RUNS ?? runs)];
  return fc.assert(fc.asyncProperty(script, holds), { seed, numRuns, endOnFailure: true });
}
