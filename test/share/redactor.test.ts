import { describe, expect, it } from 'vitest';
import { expandHostlist } from '../../src/model/hostlist.js';
import { Redactor } from '../../src/privacy/redactor.js';
import { maskSecrets } from '../../src/privacy/secrets.js';
import { BUILT_IN_RULES } from '../../src/rules/index.js';

function redactor(identities = {}, always = []) {
  const made = new Redactor(BUILT_IN_RULES, always);
  made.learn(Object.entries(identities).map(([kind, value]) => ({ kind, value })));
  return made;
}

describe('redaction by pattern', () => {
  it.each([
    [
      'File "/home/okafor/tumour_atlas/train.py", line 12, in main',
      'File "/home/user-1/dir-1/train.py", line 12, in main',
    ],
    [
      'cannot open /scratch/zlab/NA19240_R1.fastq.gz for NA19240',
      'cannot open /scratch/dir-1/data-1_R1.fastq.gz for data-1',
    ],
    [
      'slurmstepd-kea07: error: *** JOB 12 ON kea07 CANCELLED',
      'slurmstepd-host-1: error: *** JOB 12 ON host-1 CANCELLED',
    ],
    ['kea07:311:311 [0] NCCL INFO Using eth0:10.2.0.7<0>', 'host-1:311:311 [0] NCCL INFO Using eth0:address-1<0>'],
    ['  host      : kea07.hpc.example.edu, [kea07:0411] Signal', '  host      : host-1, [host-1:0411] Signal'],
    ['srun: error: kea[07-09,12]: tasks 0-3: Killed on kea09', 'srun: error: host-[1-4]: tasks 0-3: Killed on host-3'],
    ['peer [fd12:3456::7]:29500, mail a.okafor@example.edu', 'peer [address-1]:29500, mail email-1'],
    [
      '#SBATCH -A zlab42 \n#SBATCH --partition=himem2 \n#SBATCH -J fold_7',
      '#SBATCH -A account-1 \n#SBATCH --partition=queue-1 \n#SBATCH -J job-1',
    ],
    ["No such file: 'samples/P07.txt' in torch/nn/x.py", "No such file: 'samples/data-1.txt' in torch/nn/x.py"],
    [
      '{"quokkas": "/data/quokkas/a.py", "okafor": "/home/okafor"}',
      '{"quokkas": "/data/dir-1/a.py", "user-1": "/home/user-1"}',
    ],
    ['gs://zlab-raw/crams/HG002.cram', 'gs://bucket-1/dir-1/data-1.cram'],
    ['projects/zlab-prod/locations/us-central1', 'projects/project-1/locations/us-central1'],
    [
      'https://app.terra.bio/#workspaces/zlab-billing/Rare_Disease/data',
      'https://app.terra.bio/#workspaces/workspace-1/workspace-2/data',
    ],
    ['--dataset_name zlab/notes-v2 sample_id=PT0042', '--dataset_name data-1/data-2 sample_id=sample-1'],
    ['"text\\n/home/okafor\\nokafor \x1b[36mokafor"', '"text\\n/home/user-1\\nuser-1 \x1b[36muser-1"'],
  ])('replaces the names in %s', (text, redacted) => {
    expect(redactor().text(text)).toBe(redacted);
  });

  it.each([
    'File "/opt/conda/lib/python3.11/site-packages/torch/distributed/distributed_c10d.py", line 7',
    '/usr/lib/x86_64-linux-gnu/libcudnn.so.8.9.2.26: undefined symbol',
    'see https://pytorch.org/docs/stable/elastic/errors.html',
    'The Genome Analysis Toolkit (GATK) v4.5.0.0 on 127.0.0.1, gatk-package-4.5.0.0-local.jar',
    'at htsjdk.variant.vcf.VCFCodec.read(VCFCodec.java:91) java.io.IOException java.net.URL',
    'Input/output error at step 12/100, shape[1] and sshd[4121], 12:30:45 0000:3b:00.0',
    'ubuntu@sha256:0123abcd',
    "Can't locate Set/IntervalTree.pm in @INC",
  ])('leaves %s', (text) => {
    expect(redactor().text(text)).toBe(text);
  });

  it.each(['/a', 'a.', 'a@', '1.', 'user=', 'a[1-999999] ', 'srun ', 'JobID \n', 'a', 'a1-'])(
    'gets through much %j',
    (piece) => {
      expect(redactor().text(`${piece.repeat(2 ** 17 / piece.length)}\nend`)).toMatch(/\nend$/);
    },
  );
});

describe('redaction of names from the records', () => {
  it('gives one name one placeholder, over many calls, and can turn it back', () => {
    const each = redactor({ host: 'kea[07-08]', user: 'okafor' });
    expect(each.text('kea08 lost kea07')).toBe('host-1 lost host-2');
    expect(each.text('okafor on kea07, not kea071')).toBe('user-1 on host-2, not kea071');
    expect(each.restore('/home/user-1/host-2.log shard-1')).toBe('/home/okafor/kea07.log shard-1');
    expect(each.counts()).toEqual({ host: 2, user: 1 });
  });

  it('replaces a name that is an ordinary word only where a field holds it', () => {
    const each = redactor({ partition: 'gpu', job: 'memory' });
    expect(each.text('Partition=gpu TRES=gres/gpu=1 JobName=memory: out of memory')).toBe(
      'Partition=queue-1 TRES=gres/gpu=1 JobName=job-1: out of memory',
    );
  });

  it("replaces a site's names wherever they stand, but never the report's own vocabulary", () => {
    const report = { category: 'network', text: 'the network of Zed Lab' };
    expect(redactor({}, ['network', 'Zed Lab']).data(report)).toEqual({
      category: 'network',
      text: 'the name-1 of name-2',
    });
  });

  it('never issues a placeholder that is a real name', () => {
    expect(redactor().text('sample=PT7 sample=sample-1')).toBe('sample=sample-2 sample=sample-3');
  });

  it("keeps the columns of Slurm's tables, and knows a name that a column cut short", () => {
    const head = 'JobID           JobName  Partition      State \n------------ ---------- ---------- ---------- \n';
    const table = `${head}7            tumour_at+        gpu     FAILED \n7.batch           batch                FAILED \n`;
    expect(redactor({ job: 'tumour_atlas' }).text(`tumour_atlas\n${table}`)).toBe(
      `job-1\n${head}7                job-1+    queue-1     FAILED \n7.batch           batch                FAILED \n`,
    );
    expect(redactor().text('JobID|User|NodeList\n7|okafor|kea[1-2]\n')).toBe(
      'JobID|User|NodeList\n7|user-1|host-[1-2]\n',
    );
  });
});

it('expands host lists', () => {
  expect(expandHostlist('cn[09-10,7],r[1-2]n[1-2],gpu1')).toEqual([
    'cn09',
    'cn10',
    'cn7',
    'r1n1',
    'r1n2',
    'r2n1',
    'r2n2',
    'gpu1',
  ]);
});

it('drops a suggested command whose quoting a mask would break', () => {
  expect(maskSecrets({ command: `ls 'password="a' '$(b)'` })).toEqual({ command: undefined });
  expect(maskSecrets({ command: `ls 'password=abc $(b)'` })).toEqual({ command: `ls 'password=[masked] $(b)'` });
});

it('masks a field that is named as a secret', () => {
  expect(maskSecrets({ container: { username: 'me', password: 'p"w' } })).toEqual({
    container: { username: 'me', password: '[masked]' },
  });
});
