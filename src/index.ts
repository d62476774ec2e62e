export { RalphError } from './core/errors.ts';
