#!/usr/bin/env node
import { main } from './main.ts';

await main(['loop', ...process.argv.slice(2)]);
