import { parentPort, workerData } from 'node:worker_threads';
import { type PrepareInput, prepare } from './prepare.ts';

parentPort!.postMessage(await prepare(workerData as PrepareInput));
