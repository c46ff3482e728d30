// Answers differential.c: `c` for each text in which the scanner finds nothing, without the help of shapes.
import { readSync, writeSync } from 'node:fs';
import { builtInScanner } from '../../../signatures/index.ts';

function read(length) {
  const bytes = Buffer.alloc(length);
  for (let at = 0, count; at < length; at += count) {
    count = readSync(0, bytes, at, length - at);
    if (!count) process.exit();
  }
  return bytes;
}

const scanner = builtInScanner();
for (;;) {
  const { matches, notices } = scanner.scan(read(read(4).readUInt32LE()));
  writeSync(1, matches.length || notices.length ? 'x' : 'c');
}
