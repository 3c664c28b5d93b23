// Starts the front end on one function.
import { invoke } from './calls.js';
import { capture } from './captures.js';
import { Context, type Environment } from './context.js';
import { evaluate } from './expressions.js';
import { getMember, keysOf, setMember } from './members.js';
import type { ParsedFunction } from './parse.js';
import type { CaptureRecorder } from './recorder.js';

export function createContext(parsed: ParsedFunction, recorder: CaptureRecorder, environment: Environment): Context {
  return new Context(parsed, recorder, environment, {
    evaluate,
    capture,
    invoke,
    member: (cx, object, text) => getMember(cx, object, { kind: 'string', text }, 'the object'),
    assign: (cx, object, text, value) => setMember(cx, object, { kind: 'string', text }, value, 'the object'),
    keys: keysOf,
  });
}
