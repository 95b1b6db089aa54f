import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { VERSION } from '../src/model/version.js';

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

const IMPORT = /(?:(import type [^;']+)?from |import\()'([^']+)'/g;

const imports = fs
  .readdirSync('src', { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .flatMap((file) =>
    [...fs.readFileSync(path.join('src', file), 'utf8').matchAll(IMPORT)].map(([, typeOnly, name]) => ({
      file,
      typeOnly,
      layer: file.split(path.sep)[0],
      name: name.startsWith('.') ? path.join(path.dirname(file), name) : name,
    })),
  );

test('a folder imports only from those before it', () => {
  const upward = imports.filter(({ layer, name }) => LAYERS.indexOf(name.split(path.sep)[0]) > LAYERS.indexOf(layer));
  expect(new Set(imports.map(({ layer }) => layer))).toEqual(new Set(LAYERS));
  expect(upward).toEqual([]);
});

test('the folders that reason and render touch no file, process or socket', () => {
  const isInputOutput = (name) => /^node:(fs|child_process|net|https?|worker_threads)|^undici/.test(name);
  expect(imports.filter(({ layer, name }) => PURE.includes(layer) && isInputOutput(name))).toEqual([]);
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
