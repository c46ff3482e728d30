#!/usr/bin/env node
// The package's command. It is JavaScript because a copy that npm took from git without running scripts has no build.
import { existsSync } from 'node:fs';

const main = new URL('../build/cli/main.js', import.meta.url);
if (!existsSync(main)) await import('./build-package.js');
await import(main.href);
