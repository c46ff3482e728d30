const EXIT_INTERRUPTED = 130;

/**
 * Gives the function that waits for SIGINT, SIGTERM or SIGHUP. A signal before it is called, or a second one, exits at
 * once, which also ends a child that is still starting.
 */
export function watchSignals(): () => Promise<void> {
  let onSignal: (() => void) | undefined;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    process.on(signal, () => {
      if (!onSignal) process.exit(EXIT_INTERRUPTED);
      onSignal();
      onSignal = undefined;
    });
  }
  return () => new Promise((resolve) => (onSignal = resolve));
}
