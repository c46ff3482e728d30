const MIB = 1024 * 1024;

/** What the scanner opens in one file. Past a limit it says so in a notice. */
export const LIMITS = {
  base64Depth: 4,
  /** A .tar.gz counts as two. */
  archiveDepth: 6,
  expandedBytes: 512 * MIB,
  /** A zip's index is at its end, so it is held in memory whole. */
  zipBytes: 64 * MIB,
} as const;

/** Why a part of a file was not scanned. */
export const NOTICE_TEXTS = {
  'too-deep': `nested deeper than ${LIMITS.archiveDepth} archives or ${LIMITS.base64Depth} layers of base64`,
  'too-large': `expands to more than ${LIMITS.expandedBytes / MIB} MiB`,
  'zip-too-large': `a zip larger than ${LIMITS.zipBytes / MIB} MiB`,
  encrypted: 'encrypted',
  unsupported: 'compressed in a format that is not opened',
  damaged: 'a damaged or cut archive',
} as const;

export type NoticeReason = keyof typeof NOTICE_TEXTS;
