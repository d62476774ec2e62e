export { findWeakenings, isTestPath } from '../../gates/weakening/find.ts';
