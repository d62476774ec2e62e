import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { Fleet } from './fleet.js';
import { Server } from './server.js';

export { CONFIG, plan, story } from '../../../../test/support/scratch.js';

/** Starts a server for the calling file. Returns a function that makes a project for one test. */
export function useServer(settings) {
  let server;
  beforeAll(async () => {
    server = await Server.start(settings);
  });
  afterAll(() => server?.remove());
  return (files) => {
    const fleet = new Fleet(server, files);
    onTestFinished(() => fleet.remove());
    return fleet;
  };
}
