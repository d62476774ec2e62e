import { useEffect, useState } from 'preact/hooks';

/** Kept after the `#`, so that the back button and a reload work. */
export type Route = { project?: string; tab?: string; story?: string };

export const href = (route: Route): string =>
  `#${new URLSearchParams(Object.entries(route).filter(([, value]) => value !== undefined))}`;

const read = (): Route => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function useRoute(): Route {
  const [route, setRoute] = useState(read);
  useEffect(() => {
    const follow = () => setRoute(read());
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  useEffect(() => void scrollTo(0, 0), [route.project, route.story]);
  return route;
}
