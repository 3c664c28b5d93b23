export * from './classes.js';
export * from './functions/index.js';
export { preciseMath } from './precise-math.js';
