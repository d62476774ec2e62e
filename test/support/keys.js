// Made-up keys. They are built here, so that the repository holds nothing that looks like a real one.
import { createHash, generateKeyPairSync } from 'node:crypto';

export const random = (seed, length = 32) =>
  createHash('shake256', { outputLength: 2 * length })
    .update(seed)
    .digest('base64')
    .replace(/[^A-Za-z\d]/g, '')
    .slice(0, length);

export const githubToken = (seed) => ['ghp', random(seed, 36)].join('_');

export const privateKey = (options) =>
  generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem', ...options });
