import { useState } from 'preact/hooks';
import type { Diff } from '../../app/views/story-diff.ts';
import { HEADINGS, originOf, shortHash } from '../../core/landed-words.ts';
import type { BranchCommit } from '../../core/report.ts';
import { DiffFiles } from './diff.tsx';
import { useResource } from './hooks.ts';
import { Icon } from './icons.tsx';
import { Card, Problem } from './parts.tsx';
import { apiUrl } from './server.ts';

export const CommitsCard = ({ project, commits }: { project: string; commits: BranchCommit[] }) => (
  <Card title={HEADINGS.commits} name="diff commits" aside={<small>{commits.length}</small>}>
    {commits.map((commit) => (
      <CommitRow key={commit.commit} project={project} commit={commit} />
    ))}
  </Card>
);

function CommitRow({ project, commit }: { project: string; commit: BranchCommit }) {
  const [open, setOpen] = useState(false);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name="forward" />
        <span class="subject">
          {commit.subject}
          <small>
            {shortHash(commit.commit)} · {originOf(commit)}
          </small>
        </span>
      </summary>
      {open && <CommitDiff project={project} commit={commit.commit} />}
    </details>
  );
}

function CommitDiff({ project, commit }: { project: string; commit: string }) {
  const { data: diff, fault } = useResource<Diff>(apiUrl('commit', { project, commit }));
  return (
    <div class="files">
      {diff ? <DiffFiles diff={diff} /> : fault ? <Problem fault={fault} /> : <p class="muted">Loading…</p>}
    </div>
  );
}
