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
