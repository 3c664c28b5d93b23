// Starts the front end on one function.
import { capture } from './captures.js';
import { Context, type Environment } from './context.js';
import { evaluate } from './expressions.js';
import { getMember } from './members.js';
import type { ParsedFunction } from './parse.js';
import type { CaptureRecorder } from './recorder.js';

export function createContext(parsed: ParsedFunction, recorder: CaptureRecorder, environment: Environment): Context {
  return new Context(parsed, recorder, environment, { evaluate, capture, getMember });
}
