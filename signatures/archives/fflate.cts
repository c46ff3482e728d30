// CommonJS, so that the library loads on the first archive: it builds its tables as it loads, which would slow every push.
export = function loadFflate(): typeof import('fflate') {
  return require('fflate');
};
