import fs from 'node:fs';
import path from 'node:path';

const bundled = new Set();

/** An esbuild plugin that notes each package whose code goes into a bundle. */
export const notingPackages = {
  name: 'noting-packages',
  setup(bundler) {
    bundler.initialOptions.metafile = true;
    bundler.onEnd(({ metafile }) => {
      for (const input of Object.keys(metafile?.inputs ?? {})) {
        const folder = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input)?.[0];
        if (folder) bundled.add(folder);
      }
    });
  },
};

/** Writes the licences of the packages that have been bundled so far. */
export function writeNotices(file) {
  const notices = [...bundled].map((folder) => {
    const { name, version, license, main = 'index.js' } = JSON.parse(fs.readFileSync(`${folder}/package.json`, 'utf8'));
    const texts = fs
      .readdirSync(folder)
      .filter((each) => /^(?:licen[cs]e|copying|notice)/i.test(each))
      .map((each) => fs.readFileSync(`${folder}/${each}`, 'utf8').trim());
    // A package with no such file has its notice at the head of its code.
    const head = () => /^\/\*![\s\S]*?\*\//.exec(fs.readFileSync(path.join(folder, main), 'utf8'))?.[0] ?? '';
    return [`${name} ${version} (${license})`, ...(texts.length > 0 ? texts : [head()])].join('\n\n');
  });
  const heading = 'firstfault includes these packages, each under its own licence.';
  fs.writeFileSync(file, `${[heading, ...notices.sort()].join(`\n\n${'-'.repeat(72)}\n`)}\n`);
}
