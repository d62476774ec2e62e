const PATHS = {
  back: 'M15 5l-7 7 7 7',
  forward: 'M9 5l7 7-7 7',
  close: 'M6 6l12 12M18 6L6 18',
  check: 'M5 12.5l4.5 4.5L19 7.5',
  plus: 'M12 5v14M5 12h14',
  play: 'M8 5l11 7-11 7z',
  pause: 'M9 5v14M15 5v14',
  stop: 'M6.5 6.5h11v11h-11z',
  note: 'M4 5h16v11H10l-4 4v-4H4z',
  retry: 'M19 12a7 7 0 1 1-2.5-5.4L19 9M19 4v5h-5',
  fix: 'M5 19l1-4L16 5l3 3L9 18zM14 7l3 3',
  skip: 'M6 6l8 6-8 6zM18 6v12',
  split: 'M12 20v-7L6 6M12 13l6-7M5 10V5h5M19 10V5h-5',
  alert: 'M12 6v8M12 18v.1',
  dash: 'M7 12h10',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
