import { useState } from 'preact/hooks';
import type { Diff } from '../../app/views/story-diff.ts';
import { HEADINGS, originOf, shortHash } from '../../core/landed-words.ts';
import type { BranchCommit } from '../../core/report.ts';
import { DiffFiles } from './diff.tsx';
import { Freshness } from './freshness.tsx';
import { Icon } from './icons.tsx';
import { Card } from './parts.tsx';
import { useResource } from './resource.ts';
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
  const diff = useResource<Diff>(apiUrl('commit', { project, commit }));
  return <div class="files">{diff.data ? <DiffFiles diff={diff.data} /> : <Freshness of={diff} />}</div>;
}
