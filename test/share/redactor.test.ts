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
    ['*** JOB 12 ON v030 CANCELLED, then on cpu147', '*** JOB 12 ON host-1 CANCELLED, then on host-2'],
    ['/project/6001234/src/a.py /data/7100000001/x', '/project/account-1/src/a.py /data/dir-1/x'],
    ['2600190.head.example.it', '2600190.host-1'],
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

  // Every name here starts with `zq`.
  it.each([
    'USER       PID %CPU %MEM    VSZ   RSS TTY      STAT START   TIME COMMAND\nzqanna   41233 99.0  1.2 123456 54321 ?        Rl   10:00   5:01 python a.py',
    'Job ID          Username Queue    Jobname    SessID NDS TSK Memory Time  S Time\n--------------- -------- -------- ---------- ------ --- --- ------ ----- - -----\n12.zqpbs        zqbert   zqlong   zqjob        4412   1   8   16gb 01:00 R 00:10',
    'zqcarl@zqlaptop:~/work$ ls',
    'zqdana@zqmac ~ % ls',
    'PS C:\\Users\\Zqerin Zqfox\\Documents> python x.py',
    '  File "D:\\\\zqlab\\\\zqstudy\\\\run.py", line 3',
    '\\\\zqfiler\\zqshare\\zqproj\\a.txt',
    'ssh: connect to host zqgate port 22: Connection timed out',
    'rsync -a out/ zqgil@zqstore:/archive/',
    'zqhal@zqbox: Permission denied (publickey).',
    "Access denied for user 'zqivy'@'zqdbhost' (using password: YES)",
    'Executing as zqjon@zqnode on Linux v5.4 amd64',
    'Jun  2 10:00:00 zqsys kernel: Out of memory: Killed process 4',
    'Committer: Zqkim van der Zqlee <k@zq.example.org>',
    'Signed-off-by: Žqmia Zqñez <zqm@example.org>',
    '"Zqned, Zqola" <zqno@example.org>',
    'Job was executed on host(s) <4*zqexec>, in queue <zqq>, as user <zqpat> in cluster <zqcl> at Mon',
    '                            <4*zqn12>',
    'Subject: Job 123: <zqsubj> in cluster <zqcl> Exited',
    '</home/zqpat> was used as the home directory.',
    'Job_Owner = zqrae@zqsub.cm.cluster',
    'exec_host = zqx1/0*8+zqx2/0*8',
    'owner                      zqsam',
    'hostname     zqsge',
    'Disk quotas for user zqtom (uid 5):',
    'LOGNAME=zquma SUDO_USER=zqvic PBS_O_LOGNAME=zqwes LSB_HOSTS=zqh1 zqh2',
    '{"userName": "zqxan", "createdBy": "zqyan", "submitted_by": "zqzed", "hostName": "zqhh"}',
    'wandb: 🚀 View run zqrun at: https://wandb.ai/zqent/zqprj/runs/abc123',
    'https://zqbucket.s3.us-east-1.amazonaws.com/zqkey/x.bin',
    'User: arn:aws:sts::210987654321:assumed-role/zqrole/zqsess is not authorized',
    'remote: Permission to zqorg/zqrepo.git denied to zqgh.',
    "fatal: repository 'https://gitlab.zquni.edu/zqgrp/zqrep.git/' not found",
    'docker pull zqdock/zqimg:1.0',
    'Failed to pull image "zqreg/zqimage:latest"',
    'Running on zqalpha',
    'Hostname: zqbeta',
    'Node: zqgamma',
    'Nodes: zqdelta01 zqdelta02',
    'I am zqwho on zqeps03',
    'whoami: zqme',
    'drwxrws---+ 12 zqown domain users 4096 Jun  2 x',
    '-rw-r--r-- zqtar/zqtgrp 120 2025-06-02 10:00 a.txt',
    'Launching job for Zqfirst Zqlast (zqflast)',
    '/afs/cern.ch/user/z/zqcern/x.root',
    '/mnt/c/Users/Zqwsl/x',
    'Project: zqproject',
    'Charged to account zqacct12',
    'Job started on zqk-g14 by zqmo at Mon Jun  2',
    'uid=51234(zqj) gid=4410(zqlab) groups=4410(zqlab),5001(zq_phs1),6(zqlast)',
    '-rw-r--r-- 1 zqtb zqhl 4096 Jun  2 10:00 weights.pt',
    'Linux zqosprey 5.14.0-362.el9.x86_64 #1 SMP',
    '(base) [zqpv@zqheron-login ~]$ sbatch run.sh',
    'MAIL=/var/spool/mail/zqew HOME=/u/zqss CONDA_DEFAULT_ENV=zqenv',
    'wandb: Currently logged in as: zqlm (zq-lab) to https://api.wandb.ai',
    'Job <zqrun> was submitted from host <zqalb> by user <zqaq> in cluster <zqfarm>.',
    'PBS Job Id: 1234.zqpetrel',
    '</project/zqlab/zqwill/src> was used as the working directory.',
    'cannot write logs//home/me/zqgenomes/run1.txt',
    ' 1\\1\\GINC-ZQ09\\SP\\RHF\\STO-3G\\H2O1\\ZQUSER\\25-Mar-2025\\0\\',
    '2600190.zqhead.zquni.it',
    'Loading samtools 1.9 on zq2337, then on zqcompute-7-6-28 (on zq03n48).',
    'compiled: 2024-08-13 zqlogin01:/local/build',
    'Loading ../zqcohorts/zqkids/meta',
    'pod/zq-trainer-0 in namespace zq-genomics',
    'git@github.com:zq-lab/zq-model.git',
    'Loading zq-org/zq-llama from the hub',
    '/opt/users/zqfd/bin/tool /var/lib/condor/execute/zqbm/x',
    '/home/zqokafor: ZQOKAFOR, Zqokafor',
  ])('leaves no name in %j', (text) => {
    expect(redactor().text(text)).not.toMatch(/[zž]q|210987654321/i);
  });

  it('finds a name in a line that differs from an earlier one only in its digits', () => {
    expect(redactor().text('step 1\nstep 2\nlost host=kea07\nlost host=kea08\nat 127.0.0.1\nat 131.9.4.1')).toBe(
      'step 1\nstep 2\nlost host=host-1\nlost host=host-2\nat 127.0.0.1\nat address-1',
    );
  });

  it('still replaces each name, the same way everywhere, when there are too many to keep', () => {
    const ids = Array.from({ length: 12_000 }, (_, at) => `ZQ${at}x`);
    const each = redactor();
    const paths = each.text(ids.map((id) => `/scratch/${id}/data`).join('\n')).split('\n');
    const bare = each.replace(ids.join(' ')).split(' ');
    expect(paths).toEqual(bare.map((placeholder) => `/scratch/${placeholder}/data`));
    expect(new Set(bare.filter((placeholder) => /^(?:dir|data)-\d+$/.test(placeholder))).size).toBe(ids.length);
  });

  it('loses no name past that limit: not one beside a name that it kept, nor a number', () => {
    const each = redactor();
    const line = (user, at) => `/data/${user}/ZQ${at}x/${7_100_000_000 + at}/b sample=${3_000_000 + at} step ${at}`;
    each.study(Array.from({ length: 11_000 }, (_, at) => line('wren12', at)).join('\n'));
    const later = each.text(
      [line('wren12', 11_001), line('wren47', 11_002), '/data/wren12/ZQ1x', '/data/wren58/ZQ2x'].join('\n'),
    );
    expect(later).not.toMatch(/wren|ZQ|71000|\b301100/);
    expect(later).toMatch(/step 11001\n.*step 11002\n/);
  });

  it.each([
    'The user must set the host name. Running on GPU 0 by default; built by gcc with -O2; owned by another process.',
    'sbatch: error: Invalid account or account/partition combination specified',
    '    user = request.user\n    hostname = socket.gethostname()',
    'see https://github.com/pytorch/pytorch/issues/1 and model meta-llama/Llama-3.1-8B',
    'java.lang.Object@1b6d3586 in memcpy@plt, num_samples: 5000',
    'File "/opt/conda/lib/python3.11/site-packages/torch/distributed/distributed_c10d.py", line 7',
    '/usr/lib/x86_64-linux-gnu/libcudnn.so.8.9.2.26: undefined symbol',
    'see https://pytorch.org/docs/stable/elastic/errors.html',
    'The Genome Analysis Toolkit (GATK) v4.5.0.0 on 127.0.0.1, gatk-package-4.5.0.0-local.jar',
    'at htsjdk.variant.vcf.VCFCodec.read(VCFCodec.java:91) java.io.IOException java.net.URL',
    'Input/output error at step 12/100, shape[1] and sshd[4121], 12:30:45 0000:3b:00.0',
    'ubuntu@sha256:0123abcd',
    'trained on cifar100 on gfx942, on fp16, on chr21 and on model001.pt; <b>x</b>',
    'failed to extend /dev/shm/nccl-d631a1',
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
