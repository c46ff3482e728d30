// Lets root have work done by a process that is another user's for good, and go on as root afterwards.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { messageOf } from './files.ts';

interface Call {
  module: string;
  name: string;
  input: unknown;
}

/** Where the child finds the file that it is handed. */
export const HANDED_DESCRIPTOR = 4;
const SELF = fileURLToPath(import.meta.url);

/** Calls a module's exported function, which gives up root itself. */
export async function inChild<Result>(call: Call, handed: number): Promise<Result> {
  const child = fork(SELF, { stdio: ['ignore', 'ignore', 'inherit', 'ipc', handed], serialization: 'advanced' });
  let answer: { result?: Result; fault?: string } = { fault: 'its process died' };
  child.on('message', (message: typeof answer) => (answer = message)).send(call);
  await once(child, 'close');
  if (answer.fault) throw new Error(answer.fault);
  return answer.result!;
}

async function answer({ module, name, input }: Call): Promise<object> {
  const exported = (await import(module)) as Record<string, (input: unknown) => Promise<unknown>>;
  return { result: await exported[name]!(input) };
}

if (process.argv[1] === SELF) {
  for (const ending of ['disconnect', 'SIGINT', 'SIGTERM']) process.on(ending, () => process.exit());
  process.once('message', (call: Call) => {
    void answer(call)
      .catch((error: unknown) => ({ fault: messageOf(error) }))
      .then((message) => process.send!(message, () => process.exit()));
  });
}
