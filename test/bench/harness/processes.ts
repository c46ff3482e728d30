import { readdirSync, readFileSync } from 'node:fs';

const TICK_MS = 10;
const SAMPLE_MS = 2;

/** A process may end at any moment. */
function unlessGone(read, otherwise) {
  try {
    return read();
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return otherwise;
    throw error;
  }
}

const readProc = (pid, file) => unlessGone(() => readFileSync(`/proc/${pid}/${file}`, 'latin1'), '');

function childrenOf(pid) {
  const threads = unlessGone(() => readdirSync(`/proc/${pid}/task`), []);
  return threads.flatMap((thread) => readProc(pid, `task/${thread}/children`).split(' ').filter(Boolean));
}

function descendantsOf(pid) {
  return childrenOf(pid).flatMap((child) => [child, ...descendantsOf(child)]);
}

function ticksOf(pid) {
  const stat = readProc(pid, 'stat');
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [user = 0, system = 0, endedUser = 0, endedSystem = 0] = fields.slice(11, 15).map(Number);
  return { own: user + system, endedChildren: endedUser + endedSystem };
}

/** The CPU time used so far by all that this process started, running or ended. */
export function childrenCpuMs() {
  const running = descendantsOf(process.pid).map(ticksOf);
  const ticks = running.reduce((sum, { own, endedChildren }) => sum + own + endedChildren, 0);
  return (ticks + ticksOf(process.pid).endedChildren) * TICK_MS;
}

export const isHook = (command) => /^\S*sh \S*pre-receive/.test(command);

/**
 * Runs `work` and gives `{ command, bytes }`, largest first, for each process at or below one whose command line
 * `isRoot` accepts. `bytes` is the kernel's high-water mark of resident memory, so a peak between samples counts.
 */
export async function peakMemory(work, isRoot = (_command) => true) {
  const peaks = new Map();
  const sample = (parent, isInside) => {
    for (const pid of childrenOf(parent)) {
      const command = readProc(pid, 'cmdline').replaceAll('\0', ' ').trim();
      const counts = isInside || isRoot(command);
      const kibibytes = counts && command && /^VmHWM:\s*(\d+)/m.exec(readProc(pid, 'status'))?.[1];
      if (kibibytes) peaks.set(pid, { command, bytes: kibibytes * 1024 });
      sample(pid, counts);
    }
  };
  const timer = setInterval(() => sample(process.pid, false), SAMPLE_MS);
  try {
    await work();
  } finally {
    clearInterval(timer);
  }
  if (!peaks.size) throw new Error('no process was seen to measure: this needs the /proc of Linux');
  return [...peaks.values()].sort((a, b) => b.bytes - a.bytes);
}
