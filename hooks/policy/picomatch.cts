// CommonJS, so that the library loads only when a push has a finding and a path override.
export = function loadPicomatch(): typeof import('picomatch') {
  return require('picomatch');
};
