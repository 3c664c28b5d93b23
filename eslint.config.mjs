import js from '@eslint/js';
import nx from '@nx/eslint-plugin';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

// A package may import from the layers before its own, so no back end imports another. Nor may one import the compiler.
const layers = ['extent', 'array', 'model', 'ir', 'compiler', 'runtime', 'simd', 'backend', 'tool', 'facade', 'app'];
const depConstraints = layers.map((layer, position) => ({
  sourceTag: `layer:${layer}`,
  onlyDependOnLibsWithTags: ['lang', ...layers.slice(0, position), ...(layer === 'app' ? ['app'] : [])]
    .filter((name) => layer !== 'backend' || name !== 'compiler')
    .map((name) => `layer:${name}`),
}));
depConstraints.push({ sourceTag: 'layer:lang', onlyDependOnLibsWithTags: [] });

export default defineConfig(
  { ignores: ['**/dist', '**/out', '.nx', 'coverage'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    rules: {
      eqeqeq: 'error',
      'no-undef': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_' }],
    },
  },
  {
    files: ['{libs,apps}/*/src/**/*.ts'],
    plugins: { '@nx': nx },
    rules: {
      '@nx/enforce-module-boundaries': ['error', { depConstraints }],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
);
