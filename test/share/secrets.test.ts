import { describe, expect, it } from 'vitest';
import { maskSecrets } from '../../src/privacy/secrets.js';

// Made up, and joined at run time so that no scanner takes this file for a leak.
const BODY = 'Zq7Lm2Xw9Rt4Vb6Nk1Jh8Gf3Dc5Sa0PyUe';
const KEY_LINE = `${BODY}+${BODY}`.slice(0, 64);

describe('masking secrets', () => {
  it.each([
    ...['hf_', 'ghp_', 'github_pat_', 'glpat-', 'sk-proj-', 'xoxb-', 'AIza', 'ya29.', 'eyJ'].map((prefix) => [
      'got § back',
      prefix + BODY,
    ]),
    ['id §', `AKIA${'Q7'.repeat(8)}`],
    ['+ export WANDB_API_KEY=§', '0123456789abcdef0123456789abcdef01234567'],
    ['AWS_SECRET_ACCESS_KEY=§ python a.py', `${BODY}/x+y`],
    ['PGPASSWORD=§ psql', 'letmein'],
    ['DB_PASS=§', 'letmein'],
    ['MY_TOKEN=§', 'letmein'],
    ['password: §', 'hunter'],
    ['PASSWORD="§" run', 'two words'],
    ["{'api_key': '§', 'lr': 0.1}", BODY],
    ["os.environ['HF_TOKEN'] = '§'", BODY],
    ['{"username": "me", "password": "§"}', 'p\\"w,}d'],
    ['"{\\"password\\": \\"§\\"}"', 'p w'],
    ['run --hub-token § --lr 1', BODY],
    ['run --password=§ --lr 1', 'pw'],
    ['docker login -u me -p § quay.io', 'pw'],
    ["echo '§' | docker login -u me --password-stdin", 'pw'],
    ['mysql -u me -p§ db', 'pw'],
    ['wandb login §', BODY],
    ['curl -s -u me:§ https://example.org', 'pw'],
    ['postgresql://me:§@db.example.org:5432/x', 'p@ss/w0rd'],
    ['could not reach https://me:§…', 'clipp'],
    ['https://§@example.org/repo.git', BODY],
    ['https://example.org/o?X-Goog-Expires=900&X-Goog-Signature=§&a=1', BODY],
    ['https://example.org/c?sv=2022&sig=§', `${BODY}%3D`],
    ['-H "Authorization: Bearer §"', BODY],
    ["{'Authorization': 'Basic §'}", 'bWU6cHc='],
    ['machine example.org login me password §', 'pw'],
    ['"-----BEGIN PRIVATE KEY-----\\n§-----END PRIVATE KEY-----\\n"', `${KEY_LINE}\\nAbc=\\n`],
    ['-----BEGIN RSA PRIVATE KEY-----\n§\n§\n-----END RSA PRIVATE KEY-----', KEY_LINE],
    ['3: §\n3: -----END PRIVATE KEY-----', 'Ab3d=='],
  ])('masks %s', (template, secret) => {
    expect(maskSecrets(template.replaceAll('§', secret))).toBe(template.replaceAll('§', '[masked]'));
  });

  it.each([
    "max_tokens=4096 eos_token='<|endoftext|>' pad_token_id: 0 tokenizer=Qwen2Tokenizer",
    "syntax error near unexpected token `('",
    'Invalid token: expired',
    '    token = torch.multinomial(probs, 1)',
    "KeyError: 'HF_TOKEN'",
    'HF_TOKEN: unbound variable',
    'export HF_TOKEN=$HF_TOKEN PASSWORD="$PW" token=None',
    'Access denied (using password: YES)',
    'GOOGLE_APPLICATION_CREDENTIALS=/home/me/key1.json PWD=/home/me',
    'cat: /etc/passwd: No such file or directory',
    'forward_pass: 12.5 ms, time_per_token=0.0123456s',
    'hf_hub_download failed in task-runner-0123456789abcdefghij',
    'docker://ubuntu:22.04@sha256:0123abcd and http://node:8000/v1?user=me@example.org',
    'docker://quay.io/org/tool:1.2@sha256:0123abcd',
    '{"a": "give password=", "b": "c", "token": 12345678}',
    'ACGT'.repeat(16),
    '0123456789abcdef'.repeat(4),
  ])('leaves %s', (text) => {
    expect(maskSecrets(text)).toBe(text);
  });

  it('masks a secret that it saw named wherever else it stands', () => {
    const report = { summary: `rejected ${BODY}`, evidence: [{ line: 3, text: `API_KEY=${BODY}` }] };
    expect(maskSecrets(report)).toEqual({
      summary: 'rejected [masked]',
      evidence: [{ line: 3, text: 'API_KEY=[masked]' }],
    });
  });

  it.each([
    'token',
    'password="',
    '://a:',
    'eyJ',
    'sk-',
    'A',
    ' ',
    'curl ',
    'mysql ',
    '--',
    'token=.',
    'PRIVATE KEY-----',
  ])('gets through a megabyte of %j', (piece) => {
    expect(maskSecrets(`${piece.repeat(2 ** 20 / piece.length)}x\nend`)).toMatch(/\nend$/);
  });
});
