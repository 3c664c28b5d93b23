// CommonJS has no top-level `await`.
import { runInNode } from './in-node.js';

void runInNode();
