// Git's files are read directly only to save time. Whatever is damaged, large or unusual is left to git.

class LeftToGit extends Error {}

export function expect(condition: unknown): asserts condition {
  if (!condition) throw new LeftToGit();
}

/** Undefined when the work met something that is left to git, which also explains it if it is a fault. */
export function unlessLeftToGit<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof LeftToGit || (error as NodeJS.ErrnoException).syscall) return undefined;
    throw error;
  }
}
