module.exports = async function typescriptLoader(code, inputMap) {
  const done = this.async();
  const { transform } = await import('@swc/core');
  const output = await transform(code, {
    filename: this.resourcePath,
    jsc: { parser: { syntax: 'typescript' }, target: 'es2020' },
    sourceMaps: true,
    inputSourceMap: inputMap ? JSON.stringify(inputMap) : false,
  });
  done(null, output.code, JSON.parse(output.map));
};
