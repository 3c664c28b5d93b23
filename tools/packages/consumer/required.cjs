// eslint-disable-next-line @typescript-eslint/no-require-imports
exports.parallelForEach = require('tessamp').parallelForEach;
