import { build } from 'esbuild';
import { SHARED_OPTIONS } from '../bundle.mjs';

/** Some modules' exports from one bundle, so that a measurement can switch off parts that the library keeps private. */
export async function importParts(modules) {
  const contents = modules.map((module) => `export * from './${module}.ts';`).join('');
  const banner = {
    js: `import{createRequire as requireAt}from'node:module';const require=requireAt(import.meta.url);`,
  };
  const outfile = 'dist/parts/index.mjs';
  await build({ ...SHARED_OPTIONS, stdin: { contents, resolveDir: '.' }, format: 'esm', banner, outfile });
  return import(`../../${outfile}`);
}
