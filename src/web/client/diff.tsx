import { useState } from 'preact/hooks';
import type { Diff, FileDiff } from '../../app/views/story-diff.ts';
import { shortHash } from '../../core/landed-words.ts';
import { linesOf } from '../../core/patch.ts';
import type { Gap } from '../../core/proof.ts';
import { capital, plural } from '../../core/text.ts';
import { Icon } from './icons.tsx';
import { Card, Pill } from './parts.tsx';

/** Files start unfolded until this many changed lines are on show. */
const UNFOLDED_LINES = 300;
const TITLES = { landed: 'Diff', shelved: 'Shelved work', unfinished: 'Work so far', checkout: 'Uncommitted changes' };
const GAPS = { binary: 'A binary file, or one of over 64 MB.', size: 'Too much to show here.' };

const Counts = ({ added, removed }: { added: number; removed: number }) => (
  <small class="clock">
    <b class="good">+{added}</b> <b class="bad">−{removed}</b>
  </small>
);

/** `isOneOfSeveral` names the commit. */
export function DiffCard({ diff, isOneOfSeveral }: { diff: Diff; isOneOfSeveral?: boolean }) {
  const { source, commit = '' } = diff;
  const title = isOneOfSeveral && source === 'landed' ? `Diff of ${shortHash(commit)}` : TITLES[source];
  return (
    <Card title={title} name="diff" aside={<Counts {...diff} />}>
      <DiffFiles diff={diff} />
    </Card>
  );
}

export function DiffFiles({ diff: { unnoticed = [], files, moreFiles, command } }: { diff: Diff }) {
  let shown = 0;
  return (
    <>
      {files.length === 0 && <p class="muted">No file has changed.</p>}
      {files.map((file) => {
        const size = file.added + file.removed;
        const fits = !file.bookkeeping && shown + size <= UNFOLDED_LINES;
        if (fits) shown += size;
        const gaps = unnoticed.filter(({ path }) => path === file.path);
        return <File key={file.path} file={file} gaps={gaps} unfolded={fits || gaps.length > 0} />;
      })}
      {(moreFiles > 0 || files.some(({ omitted }) => omitted === 'size')) && (
        <p class="muted">
          {moreFiles > 0 && `And ${plural(moreFiles, 'more file')}. `}To see all of it:{' '}
          <code class="command">{command}</code>
        </p>
      )}
    </>
  );
}

function File({ file, gaps, unfolded }: { file: FileDiff; gaps: Gap[]; unfolded: boolean }) {
  const [open, setOpen] = useState(unfolded);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name="forward" />
        <span class="what">{file.from ? `${file.from} → ${file.path}` : file.path}</span>
        {file.mode && <Pill tone="warning">{file.mode}</Pill>}
        {gaps.length > 0 && <Pill tone="warning">{gaps.length} unnoticed</Pill>}
        {file.omitted === 'binary' ? <small>binary</small> : <Counts {...file} />}
      </summary>
      {open && file.patch && <Patch text={file.patch} gaps={gaps} />}
      {open && file.omitted && <p class="muted">{GAPS[file.omitted]}</p>}
      {open && !file.patch && !file.omitted && <p class="muted">No lines changed.</p>}
    </details>
  );
}

export const Patch = ({ text, gaps }: { text: string; gaps: Gap[] }) => (
  <div class="patch">
    {linesOf(text).map(({ kind, sign, text, number = '' }, index) => {
      const gap = gaps.find(({ line }) => line === number);
      return (
        <div key={index} class={gap ? 'unnoticed' : kind} data-line={number} data-sign={sign}>
          <span>
            {text}
            {gap && <em>{capital(gap.change)}</em>}
          </span>
        </div>
      );
    })}
  </div>
);
