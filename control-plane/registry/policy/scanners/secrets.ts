import { runChild } from '../child.ts';
import type { Scanner } from './scanner.ts';

const PROGRAM = new URL('./secrets-program.js', import.meta.url);

export const secrets: Scanner = {
  name: 'secret',
  isAvailable: () => true,
  scan: ({ home }, content, signal) => runChild(PROGRAM, [home], content, signal),
};
