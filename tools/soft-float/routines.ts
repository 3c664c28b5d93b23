// The text of libs/ir/src/soft-float/generated.ts. The routines are written in the kernel language and compiled ahead
// of time, so that `legalize` needs no front end.
import { print } from '@tessamp/ir';
import { compileLibraryFunction } from '../../libs/compiler/src/library.js';
import { add, divide, multiply, remainder, squareRoot } from './arithmetic.js';
import { compare, fromInteger, fromSingle, toInteger, toSingle, toWhole } from './conversions.js';

const ROUTINES = {
  add,
  multiply,
  divide,
  remainder,
  squareRoot,
  compare,
  fromInteger,
  toInteger,
  fromSingle,
  toSingle,
  toWhole,
};

export const GENERATED: URL = new URL('../../libs/ir/src/soft-float/generated.ts', import.meta.url);

export function generatedText(): string {
  const constants = Object.entries(ROUTINES).map(([name, routine]) => {
    const text = print(compileLibraryFunction(routine), { positions: false });
    return `  ${name}: ${JSON.stringify(text.replace(/\s+/g, ' ').trim())},\n`;
  });
  const header = "// Made by `npm run soft-float` from tools/soft-float. Each routine is in the IR's text form.\n";
  // One object, since a namespace import would keep the texts in every bundle.
  const names = Object.keys(ROUTINES).map((name) => `'${name}'`);
  return `${header}export const texts: Record<${names.join(' | ')}, string> = {\n${constants.join('')}};\n`;
}
