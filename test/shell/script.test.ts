// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are shell scripts
import { describe, expect, test } from 'vitest';
import { earlyReader, lostBackslash, unsetIn } from '../../src/shell/mistakes.js';
import { outputsOf } from '../../src/shell/outputs.js';
import { ShellScript } from '../../src/shell/script.js';

const commands = (text) => new ShellScript(text).commands({ PWD: '/w', ID: '2', HOME: '/h', 1: 'arg' });
const outputs = (text) => outputsOf(commands(text)).map(({ path }) => path.replace(/\0\w*\0/g, '*'));

describe('where messages go', () => {
  test.each([
    ['prog > run.txt 2>&1', ['/w/run.txt']],
    ['prog 2>&1 > run.txt', []],
    ['prog &>> all.txt; prog >& two.txt', ['/w/all.txt', '/w/two.txt']],
    ['bwa mem a b > out.sam 2> bwa.txt', ['/w/bwa.txt']],
    ['pw.x < in > scf.out; grep ERROR x > found.log; echo hi >> notes.log', ['/w/scf.out']],
    ['prog > logs/run; prog > logs/sizes.csv', ['/w/logs/run']],
    ['prog 2>/dev/null; prog >&2', []],
    ['prog 2>&1 | tee -a train.log', ['/w/train.log']],
    ['exec > all.log 2>&1', ['/w/all.log']],
    ['{ a; b; } 2> block.err', ['/w/block.err']],
    ['S=S4; export OUT="results/$S"; prog 2> $OUT/norm.err', ['/w/results/S4/norm.err']],
    ['cd sub && prog 2> a; (cd /x; prog 2> b); prog 2> c', ['/w/sub/a', '/x/b', '/w/sub/c']],
    ['for s in A B; do prog 2> $s.err & done', ['/w/A.err', '/w/B.err']],
    ['for i in {1..2}; do prog 2> $i; done; for f in *.fq; do prog 2> $f.err; done', ['/w/1', '/w/2', '*.fq.err']],
    ['S=(a b c); prog 2> ${S[$ID]}; prog 2> ${S[$((ID-1))]}', ['/w/c', '/w/b']],
    ['f=a.fq; prog 2> ${f%.fq}.err; prog 2> ${LOG:-d.err}', ['/w/a.err', '/w/d.err']],
    ['run() { prog 2> logs/$1; }; run x; prog 2> ~/$1', ['/w/logs/x', '/h/arg']],
    ['d=a; if test -d x; then d=b; fi; prog 2> logs/$d.err', ['/w/logs/*.err']],
    ['s=a; while read s; do prog 2> logs/$s.err; done < list', ['/w/logs/*.err']],
    ['prog 2> logs/$(date +%F).err', ['/w/logs/*.err']],
    ['R CMD BATCH --no-save scripts/plot.R; srun R CMD BATCH a.R b.txt', ['/w/plot.Rout', '/w/b.txt']],
    ['cat <<EOF > inner.sh\nprog 2> inner.err\nEOF\n# prog 2> old.err', []],
    ['\ufeff#!/bin/bash\r\nprog 2> a.err\r\n', ['/w/a.err']],
    ['#!/usr/bin/env python\nok = 2> limit', []],
  ])('%j', (text, paths) => expect(outputs(text)).toEqual(paths));

  test.each([
    'f() { f; f; f; f; }; f',
    `${'for a in {1..64}; do '.repeat(9)} x=1; ${'done; '.repeat(9)}`,
    `${'for a in {1..64}; do '.repeat(9)} [[ a ]]; ${'done; '.repeat(9)}`,
    `a=xx; ${'a=$a$a$a; '.repeat(99)}`,
    `a=(x x); ${'a=("${a[@]}" "${a[@]}"); '.repeat(99)}`,
    `${'( '.repeat(5000)}a${' )'.repeat(5000)}`,
    'if then "unclosed',
  ])('comes to an end on script %#', (text) => expect(outputs(text)).toEqual([]));
});

describe('mistakes', () => {
  test.each([
    ['D=$SCRATCH/in; prog --input=$D/a.csv', '/in/a.csv', ['SCRATCH']],
    ['mkdir -p $OUT/qc/raw', '/qc', ['OUT']],
    ['prog data/$SAMPEL.csv', 'data/.csv', ['SAMPEL']],
    ['prog /data/$X', '/data', undefined],
    ['prog $(pick)/a.csv', '/a.csv', undefined],
    ['prog $OTHER /a.csv', '/a.csv', undefined],
  ])('finds what is unset in %j', (text, path, names) => expect(unsetIn(path, commands(text))?.names).toEqual(names));

  test.each([
    ['prog \\\n  --a 1\n  --b 2', { line: 2, stray: '--b', hasSpace: false }],
    ['prog \\ \n  in.csv', { line: 1, stray: 'in.csv', hasSpace: true }],
    ['prog \\\n  # --a 1 \\\n  --b 2', { line: 1, stray: '--b', hasSpace: false }],
    ['prog \\\n  --a 1\nnext', undefined],
  ])('finds the lost backslash in %j', (text, lost) => {
    expect(lostBackslash(new ShellScript(text), commands(text))).toEqual(lost);
  });

  test('sees a reader that stops early only under pipefail', () => {
    expect(earlyReader(commands('set -euo pipefail\nzcat a | head -1'))?.line).toBe(2);
    expect(earlyReader(commands('set -e\nzcat a | head -1'))).toBeUndefined();
  });

  test('takes no line of a here-document for a comment', () => {
    const text = '#!/bin/sh\n#early\nrun\n#late\ncat <<EOF\n#quoted\nEOF\necho "a\n#quoted"\n';
    expect(new ShellScript(text).lateComments()).toEqual([4]);
  });
});
