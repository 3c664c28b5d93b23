// The error that refuses a kernel, with the source that it points at.
import { describePosition, locate, type Position } from '@tessamp/ir';
import { CompileError } from '@tessamp/lang';

export function compileError(position: Position, problem: string, remedy: string): CompileError {
  return new CompileError(`${problem}\n${describePosition(position)}\n${remedy}`, locate(position));
}
