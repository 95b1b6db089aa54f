import { describe, expect, it } from 'vitest';
import { diagnose } from '../../src/index.js';
import { clip } from '../../src/model/format.js';
import { maskSecrets } from '../../src/privacy/secrets.js';
import { maskedPart, maskedSlice } from '../../src/secrets/find.js';
import { scratchFolder } from '../support/cli.js';
import { steps, traceback } from '../support/engine.js';

// Made up, and joined at run time so that no scanner takes this file for a leak.
const BODY = 'Zq7Lm2Xw9Rt4Vb6Nk1Jh8Gf3Dc5Sa0PyUe';
const KEY_LINE = `${BODY}+${BODY}`.slice(0, 64);
const HEX = '9fceb02d0ae598e95dc970b74767f19372d61af8';

/** Places that hold a secret with no name, or with one that alone says little. */
const PLACES = [
  "Command '['docker', 'login', '-u', 'ci', '-p', '§', 'reg.example']' returned non-zero exit status 1.",
  "['curl', '-u', 'me:§', 'https://example.org']",
  "['sshpass', '-p', '§', 'ssh', 'host']",
  '+ wandb login --host https://wandb.lab.example §',
  '    wandb.login(key="§")',
  '    login("§")',
  '+ echo §\n+ docker login -u ci --password-stdin reg.example',
  '[3] + docker login -u ci --password-stdin reg.example\n[3] + echo §',
  'gh auth login --with-token <<< §',
  'wandb:\n  key: §',
  'conn=DRIVER={ODBC};SERVER=db;UID=ci;PWD=§',
  '+ curl -s https://example.org/api/webhooks/§',
  'redis-cli -h db -a § ping',
  'ipmitool -H bmc -U admin -P § power status',
  'sqlplus scott/§@orcl',
  'me:§@tcp(db:3306)/x',
  'lftp -u me,§ example.org',
  'openssl rsa -passin pass:§',
  "CREATE USER me IDENTIFIED BY '§';",
  "requests.get(url, auth=('me', '§'))",
  'Incorrect API key provided: §.',
  'The token § has expired',
  'Your temporary password is §',
  'Access key ID,Secret access key\nme,§',
  '| user | password |\n|------|----------|\n| me | § |',
  'Authorization: token §',
  '{"value":"§","name":"DB_PASSWORD"}',
  'TOKEN_FILE_CONTENT=§',
  'Password for me: §',
  'htpasswd -b users me §',
  'mc alias set store https://example.org me §',
  'Set-Cookie: sid=§',
  'http://localhost:8888/lab?token=§',
  'https://example.org/?next=x%26access_token%3D§',
  '//registry.example.org/:_authToken=§',
  `: \${HF_TOKEN:-§}`,
  'api_key: str = "§"',
  "api_key=SecretStr('§')",
  'conn.setPassword("§");',
  'Sys.setenv(GITHUB_PAT = "§")',
  'password: |\n  §',
  'run --password \\\n  §',
  'java -Djavax.net.ssl.keyStorePassword=§ -jar a.jar',
];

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
    ...[
      'tok',
      'TOK',
      'token',
      'tkn',
      'upload_tok',
      'sk',
      'OSS_SK',
      'hmac',
      'pepper',
      'csrf',
      'SALT',
      'PASS',
      'secret_id',
    ].flatMap((name) => ['k7Qp2x', 'plover42', '7c1e9a4b'].map((value) => [`retry with ${name}=§ lr=0.1`, value])),
    ...[
      'hf_tok',
      'apitok',
      'privkey',
      'enc_key',
      'unseal_key',
      'pword',
      'sshkey',
      'ghtok',
      'bindpw',
      'AZURE_SAS',
      'mot_de_passe',
      'Passwort',
    ].map((name) => [`${name}=§`, 'plover']),
    ...[
      'ENCRYPTION_SEED',
      'walletSeed',
      'TOTP_SEED',
      'recovery_code',
      'MFA_CODE',
      'HSM_PIN',
      'SNMP_COMMUNITY',
      'PSEUDONYM_SALT',
    ].flatMap((name) => ['482913', 'plover'].map((value) => [`+ export ${name}=§`, value])),
    ['seed_phrase: §', 'plover gravel tin meadow'],
    ['run --encryption-seed § --seed 42', '482913'],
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
    ['rejected §', `newissuer_${BODY}`],
    ['password=§', "it's"],
    ["+ export DB_PASSWORD='§'", "it'\\''s a pass"],
    ['DB_PASSWORD=§', 'first second third'],
    ['2025-01-01 10:00:00 INFO passphrase: §', 'correct horse battery'],
    ['DB_PASSWORD=§', '(hunter'],
    ['AWS_SECRET_ACCESS_KEY=§', `/${BODY}`],
    ["+ export DB_PASSWORD='§'", `$${BODY}`],
    ['Server=db;Pwd=§;Database=x', 'hunter'],
    ['jdbc:mysql://db/x?user=me&password=§&ssl=true', 'hunter'],
    ['machine example.org\n  login me\n  password §', 'hunter'],
    ['{"api_keys": ["§", "§"], "n": 2}', 'abcdefg'],
    ['[rank3]: §\n[rank3]: §\n[rank3]: ok', KEY_LINE + KEY_LINE.slice(0, 12)],
  ])('masks %s', (template, secret) => {
    expect(maskSecrets(template.replaceAll('§', secret))).toBe(template.replaceAll('§', '[masked]'));
  });

  it.each(PLACES.flatMap((place) => [HEX, 'Tr0ub4dor3x9k2m7'].map((secret) => [place, secret])))(
    'masks the secret in %j',
    (place, secret) => {
      expect(maskSecrets(place.replace('§', secret))).toBe(place.replace('§', '[masked]'));
    },
  );

  it.each([
    "KeyError: 'label' max_tokens=512 max_new_tokens: 1024 num_key_value_heads=8 tokens_per_second=12345.678901",
    `commit ${HEX}, sha256:${HEX}${HEX.slice(0, 24)}, cache_key=${HEX}, md5 1B2M2Y8AsgTpgAmY7PhCfg==`,
    `the token changed in commit ${HEX}`,
    'Missing key(s) in state_dict: "model.layers.0.q_proj.weight", key=encoder.block.11.layer.0.weight',
    "Namespace(hub_token=None, hub_token='<HUB_TOKEN>', use_auth_token=False, password_file='pw.txt', key='input_ids')",
    '    client = Client(api_key=api_key, token=hf_token, password=args.password, secret=get_secret("db"))',
    'usage: up.py [--password PASSWORD] [--api-key API_KEY]\nerror: --password is required',
    'sbatch -u me -p gpu_a100 job.sh; ssh login01 -p 2222; mkdir -p out; docker run -u me -p 8080:80 x',
    'FATAL: password authentication failed for user "me"',
    'Permission denied (publickey,password).\nPassword:\nsudo: a password is required',
    'undefined symbol: _ZN3c104impl8GPUTrace13gpuTraceStateE in /tmp/tmpA1b2C3d4E5f6G7h8I9j0/x.so',
    'PASS=1200 FAIL=3 first_pass: complete FILTER=PASS pin_memory=True author=someone bypass=always',
    'SSH_AUTH_SOCK=/tmp/ssh-x1/agent.7 XDG_SESSION_ID=4821 OLDPWD=/ TOKENIZERS_PARALLELISM=false',
    'Parsing error at unrecognized key: SlurmctldParameters',
    "columns: ['user', 'password', 'created_at']",
    'Main.db_password\nExpected single value for workflow input',
    "Job 'raysubmit_Qx71bKd02LmZp9Ta' failed",
    'HF_TOKEN is not set; the API key must be given',
    "max_tokens=4096 eos_token='<|endoftext|>' pad_token_id: 0 tokenizer=Qwen2Tokenizer",
    "syntax error near unexpected token `('",
    'seed=42 SEED=1234567890 data_seed=7 --seed 1337 PL_GLOBAL_SEED=42 PYTHONHASHSEED=0 out/seed=42_lr1e-4_bs32',
    'tok/s=18432.7 tok=512 tok=1.25B tok=123456789012 tok=4096/8192 toks=65536 tok_per_sec=1.2e4 TOK=moses',
    'tok=cl100k_base tok=llama3 tok=Qwen2TokenizerFast tok=meta-llama/Llama-2-7b token=151643 token=<|im_end|>',
    'exit_code=137 error_code=E1234x status_code: 403 trust_remote_code=True sk=1.5.2 salt=0.15 hash_seed=7 pin_memory=True',
    'pw.x               0000000000A1B2C3  Unknown               Unknown  Unknown',
    '    picked_token = torch.tensor(best.indices[0]).to(device)',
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

  it('masks a quote before it cuts it, and a part by its whole line', () => {
    const line = `GET https://example.org/o?X-Goog-Signature=${HEX} failed`;
    expect(maskedSlice(line, line.indexOf(HEX) + 5, line.length)).toBe('[masked] failed');
    expect(clip(`echo ${HEX} | docker login --password-stdin`, 30)).toBe('echo [masked]…');
    expect(['9', HEX, 'example.org'].map((part) => maskedPart(part, `${line} 9`))).toEqual([
      '9',
      '[masked]',
      'example.org',
    ]);
  });

  it('reads quoted lines together, and knows the start of a secret that was clipped', () => {
    const tail = ['- name: DB_PASSWORD', '  value: hunter', `API_KEY=${HEX}`].map((text) => ({ file: 'a.log', text }));
    const masked = maskSecrets({ summary: `bad ${HEX.slice(0, 20)}…`, tail });
    expect([masked.summary, masked.tail[1].text]).toEqual(['bad [masked]…', '  value: [masked]']);
  });

  it("masks a secret that only the log's opening names", async () => {
    const log = `+ export UPLOAD_TOKEN=plover42xq\n${steps(1, 200)}${traceback('PermissionError: plover42xq was refused')}`;
    const report = await diagnose(scratchFolder({ 'run.log': log }), { offline: true });
    expect(report.cause.evidence[0].text).toBe('PermissionError: [masked] was refused');
    expect(JSON.stringify(report)).not.toContain('plover');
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
    'key ',
    'login ',
    'password|',
    'a:b@',
    'echo ',
    "token=['",
    'aB3',
    '-----END PRIVATE KEY-----',
    '…',
  ])('gets through much %j', (piece) => {
    expect(maskSecrets(`${piece.repeat(2 ** 17 / piece.length)}x\nend`)).toMatch(/\nend$/);
  });
});
