import { spawn, spawnSync } from 'node:child_process';
import type { Writable } from 'node:stream';
import type { Deadline } from '../deadline.ts';
import { ScanFailure } from '../failure.ts';

/** Makes git stream a large packed blob through a small window, where it would load it whole. */
const LOW_MEMORY = ['core.bigFileThreshold=4m', 'core.packedGitWindowSize=16m', 'core.packedGitLimit=48m'];
const SETTINGS = LOW_MEMORY.flatMap((setting) => ['-c', setting]);
const QUICK = { milliseconds: 500, bytes: 1024 * 1024 };

export interface GitProcess {
  input: Writable;
  /** Throws at its end unless git succeeded. */
  output: AsyncGenerator<Buffer, void>;
}

/** The one door to git. It passes on the environment, which is how git finds the objects of a push in quarantine. */
export class Git {
  readonly deadline: Deadline;
  readonly #cwd: string | undefined;
  readonly #env = { ...process.env, GIT_NO_REPLACE_OBJECTS: '1', GIT_FLUSH: '0' };
  readonly #stoppers = new Set<() => void>();

  constructor(deadline: Deadline, cwd?: string) {
    this.deadline = deadline;
    this.#cwd = cwd;
  }

  start(args: string[]): GitProcess {
    const { deadline } = this;
    const child = spawn('git', [...SETTINGS, ...args], { cwd: this.#cwd, env: this.#env });
    let complaint = '';
    child.stderr.on('data', (text: Buffer) => {
      complaint = (complaint + text.toString()).slice(-2000);
    });
    // If git stops reading, its exit code tells why.
    child.stdin.on('error', () => {});
    const ended = new Promise<string | undefined>((resolve) => {
      child.on('error', (error: NodeJS.ErrnoException) => resolve(`it could not be started (${error.code})`));
      child.on('close', (code, signal) => {
        resolve(code === 0 ? undefined : complaint.trim().split('\n').at(-1) || `it ended with ${signal ?? code}`);
      });
    });

    let timedOut = false;
    const stop = (): void => {
      clearTimeout(timer);
      this.#stoppers.delete(stop);
      child.kill('SIGKILL');
      for (const stream of child.stdio) stream?.destroy();
    };
    const timer =
      deadline.remainingMs() === Infinity
        ? undefined
        : setTimeout(() => {
            timedOut = true;
            stop();
          }, deadline.remainingMs());
    this.#stoppers.add(stop);

    async function* output(): AsyncGenerator<Buffer, void> {
      try {
        yield* child.stdout as AsyncIterable<Buffer>;
        const fault = await ended;
        if (fault) throw new ScanFailure('git', `git ${args[0]} failed: ${fault}`);
      } catch (error) {
        throw timedOut ? deadline.failure() : error;
      } finally {
        stop();
      }
    }
    return { input: child.stdin, output: output() };
  }

  /** `lines` go to standard input. Like the output, they hold a byte in each character. */
  stream(args: string[], lines: string[] = []): AsyncGenerator<Buffer, void> {
    const { input, output } = this.start(args);
    input.end(inputOf(lines));
    return output;
  }

  /**
   * Like `stream`, for a command that is likely to be quick and brief: Node takes longer to set up streams than such a
   * command takes to run. If it is neither, or fails, it runs again as a stream, which also explains a failure.
   */
  async *streamBrief(args: string[], lines: string[] = []): AsyncGenerator<Buffer, void> {
    const { error, status, stdout } = spawnSync('git', [...SETTINGS, ...args], {
      cwd: this.#cwd,
      env: this.#env,
      input: inputOf(lines),
      maxBuffer: QUICK.bytes,
      timeout: Math.max(1, Math.min(QUICK.milliseconds, this.deadline.remainingMs())),
      killSignal: 'SIGKILL',
    });
    if (error || status !== 0) yield* this.stream(args, lines);
    else if (stdout.length) yield stdout;
  }

  async text(args: string[], lines: string[] = []): Promise<string> {
    let text = '';
    for await (const piece of this.stream(args, lines)) text += piece.toString('latin1');
    return text;
  }

  /** Ends every process that is still running. */
  close(): void {
    for (const stop of this.#stoppers) stop();
  }
}

function inputOf(lines: string[]): Buffer {
  return Buffer.from(lines.map((line) => `${line}\n`).join(''), 'latin1');
}
