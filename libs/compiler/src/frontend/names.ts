// Names that are not the function's own: capture-list entries, globals, what tools inject, and mistakes.
import { nearestName } from '@tessamp/lang/internal';
import type { AnyNode, CallExpression, Pattern, UpdateExpression } from 'acorn';
import { ancestor, simple } from 'acorn-walk';
import { isGlobalName } from './builtins/globals.js';
import { shapeKey } from './captures.js';
import { NEW_TARGET } from './classes.js';
import type { Context } from './context.js';
import { namesIn } from './declarations.js';
import { lastOf } from './parse.js';
import type { Scope, Term, Unit } from './terms.js';

const DOWN_LEVELLED =
  /^(tslib|_*(read|values|assign|rest|spread|extends|generator|awaiter|obj_?rest|sliced_?to_?array|to_?consumable_?array|create_?for_?of|object_?spread|object_?without|define_?property|ts_))/i;

const HOST_GLOBALS =
  /^(ArrayBuffer|Atomics|BigInt|Big(I|Ui)nt64Array|Boolean|DataView|Date|(Range|Type)?Error|Function|JSON|(Weak)?(Map|Set)|Promise|Proxy|Reflect|RegExp|String|Symbol|arguments|eval|globalThis|parseFloat|parseInt|structuredClone)$/;

/** The captured value that an expression names, if the capture list has an entry of its shape. */
export function entryFor(scope: Scope, node: AnyNode): Term | undefined {
  if (scope.unit.entries.size === 0) return undefined;
  const key = shapeKey(node, (name) => scope.lookup(name) !== undefined);
  return key === undefined ? undefined : scope.unit.entries.get(key)?.term();
}

/** Whether a name or a member path means nothing here. */
export function isUnknown(scope: Scope, expression: AnyNode): boolean {
  const node = lastOf(expression);
  if (entryFor(scope, node)) return false;
  if (node.type === 'MemberExpression') return isUnknown(scope, node.object);
  if (node.type === 'ThisExpression') return !scope.lookup('this');
  return node.type === 'Identifier' && !scope.lookup(node.name) && !isGlobalName(node.name);
}

/** Istanbul's `cov().s[3]++` and `cov().b[0][1]++`, under any name. */
export function isCoverageCounter(scope: Scope, { argument }: UpdateExpression): boolean {
  let node: AnyNode = argument;
  while (node.type === 'MemberExpression' && node.property.type === 'Literal') node = node.object;
  if (node === argument || node.type !== 'MemberExpression' || node.property.type !== 'Identifier') return false;
  const { object } = node;
  return /^[sfb]$/.test(node.property.name) && object.type === 'CallExpression' && isUnknown(scope, object.callee);
}

/** esbuild's `__name(f, "f")`, under any name. A kernel has no other use for such a string. */
export function isNameWrapper(scope: Scope, { callee, arguments: args }: CallExpression): boolean {
  const name = args[1];
  return args.length === 2 && name?.type === 'Literal' && typeof name.value === 'string' && isUnknown(scope, callee);
}

const FIELD_HELPER = /(__publicField|_defineProperty|_define_property|helpers_defineProperty)/;
/** What a minifier makes of that helper's name, or of `module.helper`. No three-letter word passes. */
const MINIFIED_NAME = /^([\w$]{1,2}|(?![a-z]{3})[\w$]{3})(\.[\w$]{1,2}|\.default)?$/;

/** `__publicField(this, "x", 1)` and its kin, with which transpilers define fields for targets before ES2022. */
export function isFieldDefinition(scope: Scope, { callee, arguments: args }: CallExpression): boolean {
  const [target, key] = args;
  if (args.length > 3 || key?.type !== 'Literal' || typeof key.value !== 'string' || !isUnknown(scope, callee))
    return false;
  const isOwn =
    target!.type === 'ThisExpression'
      ? !!scope.lookup(NEW_TARGET)
      : target!.type === 'Identifier' && scope.lookup(target.name)?.cell.term.kind === 'class';
  const { start, end } = lastOf(callee);
  const name = scope.unit.source.text.slice(start, end);
  return isOwn && (FIELD_HELPER.test(name) || MINIFIED_NAME.test(name));
}

/** Every outer name that a unit uses and does not list, as far as syntax alone can tell. */
function unlistedNames({ body, entries }: Unit, first: string): string[] {
  const declared = new Set<string>();
  const declare = (patterns: (Pattern | null | undefined)[]): void =>
    patterns.flatMap((pattern) => namesIn(pattern ?? null)).forEach((name) => declared.add(name));
  simple(body, {
    VariableDeclarator: ({ id }) => declare([id]),
    Class: ({ id }) => declare([id]),
    Function: ({ id, params }) => declare([id, ...params]),
  });
  const missing = new Set([first]);
  ancestor(body, {
    Identifier({ name }, _, ancestors) {
      const listed = ancestors.some((node) => entries.has(shapeKey(node as AnyNode, () => false) ?? ''));
      if (!listed && !declared.has(name) && !isGlobalName(name) && !/^(__name|cov_)/.test(name)) missing.add(name);
    },
  });
  return [...missing];
}

/** What the user may have meant by a name that means nothing here. */
function meantName(scope: Scope, name: string): string | undefined {
  const visible = [...scope.unit.entries.values()].map(({ text }) => text);
  for (let at: Scope | undefined = scope; at; at = at.parent) visible.push(...at.bindings.keys());
  if (Object.hasOwn(Math, name)) return `Math.${name}`;
  const names = [...visible.filter((text) => /^[\p{ID_Continue}$]+$/u.test(text)), 'Math', 'Number', 'Infinity'];
  return name === 'this' ? undefined : nearestName(name, names);
}

export function failUnlisted(cx: Context, scope: Scope, name: string): never {
  const { unit } = scope;
  const isClass = !('params' in unit.body);
  if (/^(_|tslib)/.test(name) && DOWN_LEVELLED.test(name)) {
    cx.fail(
      `\`${name}\` is a transpiler's helper: this code was down-levelled below ES2018.`,
      "Set the build's target to ES2018 or later.",
    );
  }
  if (/^_+(private|class_?private|assertClassBrand)/i.test(name) || (isClass && name.startsWith(`_${unit.name}_`))) {
    cx.fail(
      `\`${name}\` is a transpiler's helper: this class has private members, and was down-levelled below ES2022.`,
      "Set the build's target to ES2022 or later, or use the build plugin.",
    );
  }
  if (name === 'console') cx.fail('A kernel cannot use `console`.', 'Print with `direct3dPrintf`.');
  if (HOST_GLOBALS.test(name)) {
    cx.fail(
      `A kernel cannot use \`${name}\`.`,
      'It has numbers, objects, tuples and fixed-size typed arrays. Do the rest on the host.',
    );
  }
  if (name === 'isNaN' || name === 'isFinite')
    cx.fail(`A kernel has no global \`${name}\`.`, `Write \`Number.${name}\`.`);
  const list = `[${[...[...unit.entries.values()].map(({ text }) => text), ...unlistedNames(unit, name)].join(', ')}]`;
  // The compiler cannot see whether the name exists outside, so it gives both remedies.
  const meant = meantName(scope, name);
  const write = meant ? `Did you mean \`${meant}\`? If \`${name}\` is an outer name, write` : 'Write';
  if (isClass) {
    cx.fail(
      `\`${name}\` is not in the capture list of the class \`${unit.name}\`.`,
      `${write} the class as \`kernelFunction(() => [${list}, class … {…}])\`, or use the build plugin.`,
    );
  }
  const form = `() => [${list}, (…) => …]`;
  if (unit.name === undefined)
    cx.fail(`\`${name}\` is not in the capture list.`, `${write} the kernel as \`${form}\`.`);
  return cx.fail(
    `\`${name}\` is not in the capture list of the helper \`${unit.name}\`.`,
    `${write} the helper as \`kernelFunction(${form})\`. If it is a host function, such as \`copy\`, call it outside the kernel.`,
  );
}
