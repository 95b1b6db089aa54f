// Packs the built-in rules for the command, in the form that src/rules/packed-shelf.ts reads.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
import { SHARED_OPTIONS } from './bundle.mjs';

const FOLDER = path.resolve('src/rules');
const PACK = 'dist/command/rules.jsonl';

/** An esbuild plugin that makes the command read the pack. `loadChunk` is the launcher's `load`. */
export const withPackedRules = {
  name: 'with-packed-rules',
  setup(bundler) {
    const contents = `
      import { readAsset } from '../io/assets.ts';
      import { packedShelf } from './packed-shelf.ts';
      const chunkOf = (family) => './rules-' + family + '.js';
      let shelf;
      export const builtInShelf = () =>
        (shelf ??= packedShelf(readAsset('${PACK}'), (family) => loadChunk(chunkOf(family)).rules));`;
    bundler.onLoad({ filter: /[\\/]src[\\/]rules[\\/]built-in\.ts$/ }, () => ({ contents }));
  },
};

/** Writes the pack, and returns a module for each family. */
export async function packRules() {
  const { rules, catalogue, lists } = await evaluateRules();
  // A family is the shortest list that holds a rule.
  lists.sort((a, b) => a.rules.length - b.rules.length);
  const homes = rules.map((rule) => lists.find((list) => list.rules.includes(rule)));
  const families = [...new Set(homes)];
  const cards = rules.map((rule, number) => {
    const { id, role, precision, category, force, layer, summary, pattern } = rule;
    return jsonLine({
      // JSON leaves out a summary that is a function.
      head: { id, role, precision, category, force, layer, summary },
      expressions: (pattern.parts ?? [pattern]).map(({ source, flags }) => [source, flags]),
      isComposed: !(pattern instanceof RegExp),
      family: families.indexOf(homes[number]),
      place: homes[number].rules.indexOf(rule),
    });
  });
  let end = 0;
  const starts = cards.map((card) => {
    end += card.length;
    return end - card.length;
  });
  fs.writeFileSync(PACK, Buffer.concat([jsonLine({ ...catalogue, starts }), ...cards]));
  return Promise.all(
    families.map(async ({ file, name }, family) => ({
      path: `dist/command/rules-${family}.js`,
      text: await bundled(`export { ${name} as rules } from './${file}';`),
    })),
  );
}

const jsonLine = (value) => Buffer.from(`${JSON.stringify(value)}\n`);

async function bundled(contents) {
  const stdin = { contents, resolveDir: FOLDER };
  return (await build({ ...SHARED_OPTIONS, stdin, format: 'esm', write: false })).outputFiles[0].text;
}

/** The built-in rules, their catalogue, and every list that a family's file exports. */
async function evaluateRules() {
  const files = globSync(['families/**/*.ts', '../platforms/*/rules/*.ts'], { cwd: FOLDER }).sort();
  const code = await bundled(`
    export { BUILT_IN_RULES } from './index.ts';
    export { shelve } from './shelf.ts';
    ${files.map((file, number) => `import * as file${number} from './${file}';`).join('\n')}
    export const modules = [${files.map((_, number) => `file${number}`)}];`);
  const { BUILT_IN_RULES: rules, shelve, modules } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  const lists = modules.flatMap((module, number) =>
    Object.entries(module).flatMap(([name, list]) =>
      Array.isArray(list) ? { file: files[number], name, rules: list } : [],
    ),
  );
  return { rules, catalogue: shelve(rules).catalogue, lists };
}
