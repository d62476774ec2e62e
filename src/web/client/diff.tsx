import { useState } from 'preact/hooks';
import type { Diff, FileDiff } from '../../app/views/story-diff.ts';
import { plural } from '../../core/text.ts';
import { Icon } from './icons.tsx';
import { Card } from './parts.tsx';

/** Files start unfolded until this many changed lines are on show. */
const UNFOLDED_LINES = 300;
const TITLES = { landed: 'Diff', shelved: 'Shelved work', unfinished: 'Work so far', checkout: 'Uncommitted changes' };
const GAPS = { binary: 'A binary or very large file.', size: 'Too much to show here.' };

const Counts = ({ added, removed }: { added: number; removed: number }) => (
  <small class="clock">
    <b class="good">+{added}</b> <b class="bad">−{removed}</b>
  </small>
);

export function DiffCard({ diff }: { diff: Diff }) {
  const { source, files, moreFiles, command } = diff;
  let shown = 0;
  return (
    <Card title={TITLES[source]} name="diff" aside={<Counts {...diff} />}>
      {files.length === 0 && <p class="muted">No file has changed.</p>}
      {files.map((file) => {
        const size = file.added + file.removed;
        const fits = !file.bookkeeping && shown + size <= UNFOLDED_LINES;
        if (fits) shown += size;
        return <File key={file.path} file={file} unfolded={fits} />;
      })}
      {(moreFiles > 0 || files.some(({ omitted }) => omitted === 'size')) && (
        <p class="muted">
          {moreFiles > 0 && `And ${plural(moreFiles, 'more file')}. `}To see all of it:{' '}
          <code class="command">{command}</code>
        </p>
      )}
    </Card>
  );
}

function File({ file, unfolded }: { file: FileDiff; unfolded: boolean }) {
  const [open, setOpen] = useState(unfolded);
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <Icon name="forward" />
        <span class="what">{file.from ? `${file.from} → ${file.path}` : file.path}</span>
        <Counts {...file} />
      </summary>
      {open && file.patch && <Patch text={file.patch} />}
      {open && file.omitted && <p class="muted">{GAPS[file.omitted]}</p>}
      {open && !file.patch && !file.omitted && <p class="muted">No lines changed.</p>}
    </details>
  );
}

const KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk', '\\': 'hunk' };

function Patch({ text }: { text: string }) {
  let number = 0;
  return (
    <div class="patch">
      {text.split('\n').map((line, index) => {
        const kind = KINDS[line.charAt(0)];
        if (line.startsWith('@@')) number = Number(/\+(\d+)/.exec(line)?.[1]);
        const label = kind === 'hunk' || kind === 'removed' ? '' : number++;
        return (
          <div key={index} class={kind} data-line={label} data-sign={kind === 'hunk' ? '' : line.charAt(0)}>
            <span>{kind === 'hunk' ? line : line.slice(1)}</span>
          </div>
        );
      })}
    </div>
  );
}
