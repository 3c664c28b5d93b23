// Bundlers pass over a package that is absent only if it is required directly inside a `try`.
try {
  // eslint-disable-next-line @typescript-eslint/no-require-imports
  exports.library = require('gpu.js');
} catch (error) {
  exports.error = error;
}
