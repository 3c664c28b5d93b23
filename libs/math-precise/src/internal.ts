// Plumbing between tessamp's packages. It may change in any release.
export { javascriptMath64 } from './javascript.js';
