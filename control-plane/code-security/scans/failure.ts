/** A scan that would fail the same way if tried again. The message becomes the description of its commit status. */
export class ScanFailure extends Error {
  override readonly name = 'ScanFailure';
}
