import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { VERSION } from '../src/model/version.js';
import { PROGRAMS } from '../src/platforms/traits.js';

const LAYERS = [
  'secrets',
  'model',
  'io',
  'shell',
  'rules',
  'logs',
  'training',
  'engine',
  'diagnosis',
  'privacy',
  'render',
  'gather',
  'platforms',
  'features',
  'index.ts',
  'mcp',
  'cli',
];
const PURE = ['secrets', 'model', 'shell', 'rules', 'logs', 'training', 'engine', 'diagnosis', 'render'];

const NODE_IO = /^node:(fs|child_process|net|https?|worker_threads)|^undici/;
const IMPORT = /(?:(import type [^;']+)?from |import\()'([^']+)'/g;

const FILES = fs.readdirSync('src', { recursive: true }).filter((file) => file.endsWith('.ts'));
const textOf = (file) => fs.readFileSync(path.join('src', file), 'utf8');
const partsOf = (file) => file.split(path.sep);

const imports = FILES.flatMap((file) =>
  [...textOf(file).matchAll(IMPORT)].map(([, typeOnly, name]) => ({
    file,
    typeOnly,
    layer: partsOf(file)[0],
    name: name.startsWith('.') ? path.join(path.dirname(file), name) : name,
  })),
);

/** The folders with an `index.ts`. The others under `platforms/` hold what several of them share. */
const PLATFORMS = FILES.flatMap((file) => /^platforms\/([\w-]+)\/index\.ts$/.exec(file)?.[1] ?? []);
const platformOf = (file) => PLATFORMS.find((name) => file.startsWith(`platforms/${name}/`));

test('a folder imports only from those before it', () => {
  // The model masks what it quotes, so `secrets/` stands before it and may use only its files that import nothing.
  const isLeaf = (name) => name.startsWith('model/') && !imports.some(({ file }) => file === name.replace(/js$/, 'ts'));
  const upward = imports.filter(
    ({ layer, name }) => !isLeaf(name) && LAYERS.indexOf(name.split(path.sep)[0]) > LAYERS.indexOf(layer),
  );
  expect(new Set(imports.map(({ layer }) => layer))).toEqual(new Set(LAYERS));
  expect(
    upward.filter(({ name }) => name !== 'platforms/traits.js').map(({ file, name }) => `${file} ${name}`),
  ).toEqual(['rules/index.ts platforms/registry.js']);
});

test('only these programs may be run, beside ssh', () => {
  expect(PROGRAMS.toSorted().join(' ')).toBe('date gdb id nvidia-smi py-spy sacct scontrol sinfo squeue');
});

test("only the registry, and the flags and MCP tools of a platform's own, import from its folder", () => {
  const outside = imports.filter(({ file, name }) => platformOf(name) && platformOf(name) !== platformOf(file));
  expect(
    outside.filter(
      ({ file }) => !/^(platforms\/(registry|traits)\.ts|cli\/diagnosis\.ts|mcp\/tools\/\w+\/)/.test(file),
    ),
  ).toEqual([]);
  for (const list of ['platforms/registry.ts', 'platforms/traits.ts'])
    expect(outside.filter(({ file }) => file === list)).toHaveLength(PLATFORMS.length);
});

test('a platform reads and asks only in its gather/ and tools/ folders', () => {
  const isPure = (file) =>
    /^platforms\/[\w-]+\//.test(file) && !/\/(gather|tools)\/|\/(index|platform)\.ts$/.test(file);
  const isInputOutput = ({ name, typeOnly }) => !typeOnly && (NODE_IO.test(name) || /(^|\/)gather\//.test(name));
  expect(imports.filter((each) => isPure(each.file) && isInputOutput(each))).toEqual([]);
  const usesContext =
    /\b(machine|context|driver)\.(list|stat|open|glob|realPath|run|read|digest|inventory|diagnose|passOn)\(/;
  expect(FILES.filter((file) => isPure(file) && usesContext.test(textOf(file)))).toEqual([]);
});

const PLATFORM_NAME = new RegExp(
  `(?<![a-z])(${[...PLATFORMS.filter((name) => name !== 'process'), 'terra(?![a-z])', 'sacct', 'sbatch'].join('|')})`,
  'i',
);

test('the engine names no platform', () => {
  const engine = FILES.filter((file) => partsOf(file)[0] === 'engine');
  expect(engine).not.toEqual([]);
  expect(engine.filter((file) => PLATFORM_NAME.test(textOf(file)))).toEqual([]);
});

const MAY_NAME_PLATFORMS = {
  theRegistry: ['platforms/registry.ts', 'platforms/traits.ts'],
  whatUsersType: ['cli/', 'mcp/tools/', 'gather/options.ts'],
  aDocumentedValueInJson: ['model/report.ts'],
};

test("no other code outside a platform's folder names one", () => {
  const allowed = Object.values(MAY_NAME_PLATFORMS).flat();
  const codeOf = (file) => textOf(file).replace(/^\s*(?:\/\/|\/?\*).*/gm, '');
  const others = FILES.filter((file) => !platformOf(file) && !allowed.some((place) => file.startsWith(place)));
  const naming = others.flatMap((file) =>
    codeOf(file)
      .split('\n')
      .filter((line) => PLATFORM_NAME.test(line))
      .map((line) => `${file}: ${line.trim().slice(0, 80)}`),
  );
  expect(naming).toEqual([]);
});

test('the folders that reason and render touch no file, process or socket', () => {
  expect(imports.filter(({ layer, name }) => PURE.includes(layer) && NODE_IO.test(name))).toEqual([]);
});

test('one module starts programs', () => {
  const starters = imports
    .filter(({ name, typeOnly }) => name === 'node:child_process' && !typeOnly)
    .map(({ file }) => file);
  expect([...new Set(starters)]).toEqual([path.join('io', 'programs', 'runner.ts')]);
});

test("the version is the package's", () => {
  expect(VERSION).toBe(JSON.parse(fs.readFileSync('package.json', 'utf8')).version);
});
