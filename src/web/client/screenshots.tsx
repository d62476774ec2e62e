import { useEffect, useRef, useState } from 'preact/hooks';
import { picturesOf } from '../../core/browser.ts';
import { apiUrl, call, faultOf, timeLimit } from './server.ts';

/** Before and after, side by side. A tap shows one as large as the screen allows. */
export function Screenshots({ project, files, width }: { project: string; files: string[]; width?: string }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [large, setLarge] = useState<{ src: string; alt: string }>();
  const [gone, setGone] = useState<string[]>([]);
  const pictures = picturesOf(files)
    .filter((picture) => (width ?? picture.width) === picture.width && !gone.includes(picture.after))
    .sort((a, b) => a.name.localeCompare(b.name) || b.width.localeCompare(a.width));
  if (pictures.length === 0)
    return gone.length > 0 ? <p class="muted">Its screenshots are not on this machine.</p> : null;

  const figure = (file: string | undefined, when: string, what: string) => {
    const image = { src: apiUrl('screenshot', { project, file: file ?? '' }), alt: `${when}: ${what}` };
    const enlarge = () => {
      setLarge(image);
      dialog.current?.showModal();
    };
    return (
      <figure>
        {file ? (
          <button type="button" onClick={enlarge}>
            <Picture {...image} onGone={() => setGone((all) => [...all, file])} />
          </button>
        ) : (
          <p class="muted">There was no such page.</p>
        )}
        <figcaption>{when}</figcaption>
      </figure>
    );
  };
  return (
    <div class="screenshots">
      {pictures.map(({ name, width: size, before, after }) => (
        <div key={after} class={`pair ${size}`}>
          {figure(before, 'Before', `${name}, ${size}`)}
          {figure(after, 'After', `${name}, ${size}`)}
        </div>
      ))}
      <dialog ref={dialog} class="enlarged" aria-label={large?.alt}>
        <button type="button" onClick={() => dialog.current?.close()}>
          <span>{large?.alt}. Tap to close.</span>
          {large && <Picture key={large.src} {...large} />}
        </button>
      </dialog>
    </div>
  );
}

/** An image has no time limit of its own, and does not say why it failed. */
function Picture({ src, alt, onGone }: { src: string; alt: string; onGone?(): void }) {
  const image = useRef<HTMLImageElement>(null);
  const [tries, setTries] = useState(0);
  useEffect(() => {
    const hasLoaded = () => image.current?.complete && image.current.naturalWidth > 0;
    const timer = setTimeout(() => hasLoaded() || setTries(tries + 1), timeLimit(tries));
    return () => clearTimeout(timer);
  }, [tries]);
  const askWhy = () => call(src, timeLimit(0)).catch((error) => faultOf(error).status === 404 && onGone?.());
  return <img ref={image} src={tries > 0 ? `${src}&try=${tries}` : src} alt={alt} loading="lazy" onError={askWhy} />;
}
