const MIB = 1024 * 1024;

/** What the scanner opens in one file. Past a limit it says so in a notice. */
export const LIMITS = {
  base64Depth: 4,
  /** A .tar.gz counts as two. */
  archiveDepth: 10,
  /** A file may expand to this, and to `expansionRatio` times its own size on top. */
  expandedBytes: 512 * MIB,
  expansionRatio: 100,
} as const;

/** Why a part of a file was not scanned. */
export const NOTICE_TEXTS = {
  'too-deep': `nested deeper than ${LIMITS.archiveDepth} archives or ${LIMITS.base64Depth} layers of base64`,
  'too-large': `expands to more than ${LIMITS.expandedBytes / MIB} MiB and ${LIMITS.expansionRatio} times its size`,
  encrypted: 'encrypted',
  unsupported: 'compressed in a format that is not opened',
  damaged: 'a damaged or cut archive',
} as const;

export type NoticeReason = keyof typeof NOTICE_TEXTS;

/** Anyone could read such a part, and we did not, so the scan has failed. Nobody can read what is encrypted or damaged. */
export const leavesUnread = (reason: NoticeReason): boolean => reason !== 'encrypted' && reason !== 'damaged';
