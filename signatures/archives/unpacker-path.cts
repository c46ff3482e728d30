// CommonJS, so that the same words find the file in the build and beside the deployed hook.
export = function unpackerPath(): string {
  return require.resolve('./unpacker.cjs');
};
