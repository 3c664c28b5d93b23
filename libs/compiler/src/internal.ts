// Plumbing between tessamp's packages. It may change in any release.
export { compileLibraryFunction } from './library.js';
export { softenDoubles } from './passes/soft-float/soften.js';
