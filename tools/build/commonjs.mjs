// What `require` finds. It hands on the ES module, so a program that uses both has one copy of every class and cache.
// Jest's own loader cannot require an ES module, so there jest.cjs does it, by a call that no bundler follows.
import { basename } from 'node:path';

/** The .cjs and .d.cts files of an entry's module, as [path in dist, text]. */
export function forwarders({ path, names }) {
  const [stem, name] = [path.replace(/\.js$/, ''), basename(path, '.js')];
  const load = `typeof jest === 'undefined' ? require('./${name}.js') : jest.requireActual('./jest.cjs')('./${name}.js')`;
  const ignore = '// @ts-ignore: Node can require an ES module, but `module: node16` does not know it.';
  const declare = (clause) => `${ignore}\nexport ${clause} from './${name}.js';\n`;
  if (!names.includes('default')) {
    return [
      [`${stem}.cjs`, `module.exports = ${load};\n`],
      [`${stem}.d.cts`, declare('*')],
    ];
  }
  // Spelled out, since tools that read CommonJS without running it must see the default to believe in it.
  const lines = ["Object.defineProperty(exports, '__esModule', { value: true });", `const loaded = ${load};`];
  return [
    [`${stem}.cjs`, [...lines, ...names.map((one) => `exports.${one} = loaded.${one};`), ''].join('\n')],
    [`${stem}.d.cts`, declare('*') + declare('{ default }')],
  ];
}
