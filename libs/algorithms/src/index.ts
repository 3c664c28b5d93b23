export { philox, type PhiloxBlock, uniformFloat } from './philox.js';
