import type { StartRule } from '../../../model/rule.js';
import { CHECK_ACCESS, CHECK_NETWORK, CHECK_NUMERICS, MORE_MEMORY } from './advice.js';
import { withAnyPath } from './patterns.js';
import { anyOf, CANNOT, VAGUE, words } from './wording.js';

const SOFTWARE = `(?:package|library|module|plugin|executable|binary|program|dependency|driver|compiler|interpreter)`;

export const runWordingRules: StartRule[] = [
  {
    ...VAGUE,
    id: 'wording/numerical',
    category: 'numerical',
    cues: words(`nan, nans, inf, infs, infinit, finite, diverg, converge, singular, positive, ill-cond, unstable,
      instabilit, blow, blew, negative, cfl, courant, floating, overflow, zero pivot, too small,
      nonfinite, nonconverge, unphysical, nonphysical, physical, out of, too, conserv, balance, ridging,
      iterations, maximum, optimal, failed, underflow, math, domainerror`),
    pattern: anyOf(
      String.raw`\b(?:nans?|infs?|infinity|non-?finite|not finite|infinite (?:values?|energy|loss|force))\b`,
      String.raw`\bdiverg(?:ed|es|ence|ing)|(?:not|n't|failed to|fails to|unable to|no|non)[ -]?converge|convergence (?:fail|not|was not|error|problem)`,
      String.raw`\bsingular\b|not positive[ -](?:semi-?)?definite|ill-conditioned|zero pivot`,
      String.raw`\b(?:numerical(?:ly)?|solution|simulation|model) (?:\w+ ){0,2}(?:unstable|instabilit)|\bbl(?:ow(?:n|s|ing)?|ew)[ -]?up\b`,
      String.raw`\bnegative (?:\w+ )?(?:density|pressure|temperature|volume|jacobian|thickness|energy|depth)`,
      String.raw`\b(?:cfl|courant)\b|floating[- ]?point ?(?:error|overflow|invalid)|(?:time ?step|step size|\bdt)\b.{0,40}?too small`,
      String.raw`\b(?:un|non-?)physical|\bnegative (?:\w+ ){0,3}(?:mixing ratio|concentration|mass|humidity|salinity|eigenvalue|variance)|\b(?:density|pressure|temperature|volume|jacobian|determinant|thickness) (?:\w+ )?(?:is|became|went) negative`,
      String.raw`\b(?:temperature|pressure|density|velocity|salinity|energy|wind speed)\b.{0,30}?(?:out of (?:range|bounds)|too (?:high|large|low))|\b(?:conservation|(?:energy|water|mass|carbon|nitrogen) balance) (?:check )?(?:error|fail|violat)|\b(?:energy|mass) (?:is )?not conserved|ridging error`,
      String.raw`\bmax(?:imum)? (?:number of )?(?:\w+ )?(?:iterations|cycles|steps)\b.{0,30}?(?:reached|excee?ded)|\btoo many (?:\w+ )?iterations|\b(?:exceeded|reached) (?:the )?max(?:imum)? (?:number of )?(?:\w+ )?iterations|optimal parameters not found`,
      String.raw`\b(?:inversion|decomposition|factori[sz]ation|diagonali[sz]ation|line search|(?:linear|nonlinear|newton) solver?) (?:has )?failed(?<!domain decomposition failed)|\b(?:step|size|point|numeric(?:al)?|arithmetic) (?:under|over)flow|math (?:range|domain) error|\bDomainError\b`,
    ),
    summary: 'The calculation gave non-finite values or did not converge.',
    advice: CHECK_NUMERICS,
    matches: ['ERROR: solver did not converge in 500 iterations', 'FATAL: NaN in field u at step 4410'],
  },
  {
    ...VAGUE,
    id: 'wording/shapes',
    category: 'application',
    cues: words('shape, dimension, dim, size, broadcast, subscripts'),
    pattern:
      /^(?:[\w.]+\.)?(?:Runtime|Value|Index|Type)Error: (?!.{0,300}\b(?:file|column|header|config\w*|state_dict)\b).{0,200}?\b(?:shapes?|dimensions?|broadcast|subscripts|size of tensor)\b.*/,
    summary: 'Arrays or tensors of the wrong shape met in one operation.',
    advice: {
      kind: 'check',
      action: 'Print the shapes of the operands at the line that failed, and find which one is not as intended.',
      expect: 'One has an axis too many or too few, or a size that a setting should have changed.',
    },
    matches: ['ValueError: could not broadcast input array from shape (3,) into shape (4,)'],
  },
  {
    ...VAGUE,
    id: 'wording/memory',
    category: 'host-oom',
    cues: ['memory', 'alloc', 'oom', 'ram'],
    pattern:
      /^(?!.{0,400}\b(?:cuda|gpu|device|hip|vram|hbm|shared memory))(?:.{0,400}?)(?:out[ -]of[ -]memory|memory (?:\w+ )?(?:required|needed|requested).{0,60}?(?:more than|exceeds|available)|allocating .{1,40}? failed|(?:not enough|insufficient|too little|ran out of) (?:\w+ )?(?:memory|RAM)\b|(?:cannot|can't|could not|couldn't|unable to|failed to) allocate(?! (?:\w+ )?(?:port|resources|nodes?|address))|allocation (?:of .{1,40} )?fail|memory limit.{0,40}?(?:exceeded|reached)|exceed\w* .{0,40}?memory|\bOOM\b)/i,
    summary: 'The program ran out of memory.',
    advice: { ...MORE_MEMORY, kind: 'check' },
    matches: ['ERROR: failed to allocate 48 GB for the hash table', 'fatal: not enough memory'],
    rejects: ['ERROR: failed to allocate 2 GB on device 0'],
  },
  {
    ...VAGUE,
    id: 'wording/gpu-memory',
    category: 'gpu-oom',
    cues: ['memory', 'alloc', 'vram'],
    pattern:
      /\b(?:cuda|gpu|device|vram).{0,80}?(?:out of memory|alloc\w* fail|failed to allocate)|(?:out of|not enough|insufficient) (?:free )?(?:(?:gpu|device|video) memory|vram)|(?:out of memory|(?:not|n't|unable to|failed to) allocate).{0,80}?\b(?:cuda|gpu|device|vram)/i,
    summary: 'The program ran out of GPU memory.',
    advice: {
      kind: 'check',
      action: 'Put less on each GPU at once, or use GPUs with more memory.',
      command: 'nvidia-smi',
      expect: "During the run, memory in use stays below the GPU's total, and no other process holds it.",
    },
    matches: ['ERROR: failed to allocate 2 GB on device 0'],
  },
  {
    ...VAGUE,
    id: 'wording/environment',
    category: 'environment',
    cues: words(`install, version, package, library, module, plugin, executable, binary, program, dependency, driver,
      compiler, interpreter, path, compiled, built, require, or newer, or later, or higher, abi,
      proj.db, java gateway, namespace`),
    pattern: anyOf(
      String.raw`\b(?:not|n't) (?:\w+ )?installed|\bplease install|\bis (?:\S+ ){1,2}installed\?`,
      String.raw`\bversion (?:mismatch|conflict)|\b(?:incompatible|unsupported|wrong) (?:\w+ )?version|\bversion\b.{0,60}?(?:too old|(?:is )?required|not supported|incompatible)`,
      String.raw`\brequires? \S+ (?:version |>=? ?)\d|\d or (?:newer|later|higher) (?:is )?required`,
      String.raw`\b${SOFTWARE}\b.{0,80}?(?:not (?:be )?(?:found|loaded|linked|available)|is missing)`,
      String.raw`(?:${CANNOT} (?:find|load|locate)|missing) (?:\S+ ){0,3}${SOFTWARE}\b`,
      String.raw`(?:${CANNOT} (?:find|locate) (?:\S+ ){1,3}|\bnot (?:found )?)[io]n (?:your |the )?\$?PATH\b`,
      String.raw`\b(?:not provided by|not an exported object from|not exported (?:by|from)) (?:\w+ )?['‘]?(?:${SOFTWARE}|namespace)|\b(?:built|compiled) (?:against|under|for) (?:a different|an? (?:older|newer))`,
      String.raw`\bnot (?:compiled|built) with|\b(?:compiled|built) without`,
      String.raw`\bABI (?:\w+ )?(?:mismatch|incompatib)|\bcannot find proj\.db|Java gateway process exited`,
    ),
    summary: 'Software that the program needs is missing or of the wrong version.',
    advice: {
      kind: 'check',
      action: 'Load or install the software that the message names, in the environment that the job itself uses.',
      expect: 'Asked for its version inside the job, it gives the one that is needed.',
    },
    matches: ['ERROR: bowtie2 is not installed', 'FATAL: could not load the netcdf plugin'],
  },
  {
    ...VAGUE,
    id: 'wording/permission',
    category: 'permission',
    cues: words(`unauthori, unauthenticated, forbidden, denied, authori, authentic, permission, privilege, writable,
      writeable, readable, credential, token, api key, access, allowed, permitted, login`),
    pattern: withAnyPath(
      /\bunauthori[sz]ed|\bunauthenticated|\bforbidden\b|access (?:is |was )?denied|not authori[sz]ed|not (?:allowed|permitted) to (?:read|write|access)|login failed|authentication ?(?:fail|error|required)|(?:insufficient|no|not have|n't have) (?:\w+ )?(?:permission|privilege|access\b)|not (?:write?able|readable)|(?:invalid|expired|missing) (?:credentials?|api key|(?:access|auth) token)|(?:token|credentials?) (?:has |have |is )?expired/i,
    ),
    summary: ({ path }) => `The job was refused access${path ? ` to ${path}` : ''}.`,
    advice: {
      ...CHECK_ACCESS,
      action: ({ path }) => `Check that the job's user and credentials may use ${path ?? 'what the message names'}.`,
      expect: "The same request is refused when repeated in the job's environment.",
    },
    matches: ['ERROR: output folder /results is not writable', 'FATAL: password authentication failed for user "etl"'],
  },
  {
    ...VAGUE,
    id: 'wording/disk',
    category: 'disk-full',
    cues: ['space', 'storage', 'full', 'quota'],
    pattern:
      /(?:out of|not enough|insufficient|no) (?:free )?(?:(?:disk|scratch|storage|temp\w*) space|storage\b|space (?:in|on) \/)|(?:file ?system|partition|volume) (?:\S+ )?is full|(?:disk ?space|storage) quota.{0,200}?exceeded/i,
    summary: 'The program ran out of disk space.',
    advice: {
      kind: 'check',
      action: 'Find the full file system, then free space there or write elsewhere.',
      command: 'df -h . /tmp',
      expect: 'One has less room than the program needs.',
    },
    matches: ['ERROR: out of scratch space'],
  },
  {
    ...VAGUE,
    id: 'wording/limit',
    category: 'resource-limit',
    cues: ['quota', 'limit', 'ulimit', 'rlimit', 'too many', 'licen'],
    pattern:
      /\bquota\b.{0,60}?(?:exceeded|reached|exhausted)|exceed\w* .{0,40}?\bquota|(?<!(?:time|memory|iteration|recursion|step|retry) )\blimit (?:\w+ )?(?:exceeded|reached)|\brate[ -]?limit|\b[ur]limit|too many (?:connections|clients|requests|processes|threads|jobs)|\blicen[sc]es?\b.{0,60}?(?:expired|unavailable|not available|denied|fail|in use)|(?:no|invalid|obtain|check ?out) (?:\w+ ){0,2}licen[sc]e|\blicen[sc]ed (?:to|for)\b|size-limited licen[sc]e/i,
    summary: 'The job reached a limit, a quota or the end of its licences.',
    advice: {
      kind: 'check',
      action: 'Look up the limit that the message names, then use less at once or ask for more.',
      expect: 'Use stood at the limit when the job failed.',
    },
    matches: ['FATAL: sorry, too many clients already', 'ERROR: daily request limit exceeded'],
    rejects: ['ERROR: iteration limit reached'],
  },
  {
    ...VAGUE,
    id: 'wording/time-limit',
    category: 'time-limit',
    cues: ['wall', 'time limit', 'run time', 'runtime'],
    pattern:
      /\b(?:wall[ -]?(?:clock|time)(?: time| limit)?|time limit|max(?:imum)? run ?time)\b.{0,30}?(?:exceeded|reached|expired)|exceeded .{0,30}?(?:wall[ -]?(?:clock|time)|time limit)/i,
    summary: 'The program stopped at a time limit.',
    advice: {
      kind: 'check',
      action: 'See how far the work got, then raise the limit or resume from its last checkpoint.',
      expect: 'Progress was steady up to the end. If it had stopped, more time will not help.',
    },
    matches: ['ERROR: maximum wall time exceeded'],
  },
  {
    ...VAGUE,
    id: 'wording/network',
    category: 'network',
    cues: words(`connect, download, unreachable, network, resolve, reach, gone away, timed out`),
    pattern: anyOf(
      String.raw`${CANNOT} (?:connect|download|reach (?:the )?(?:server|host)|resolve host|establish (?:\w+ ){0,2}connection)`,
      String.raw`\b(?:connection|download|network) ?(?:failed|failure|error)|(?:host|server|network) (?:is )?unreachable`,
      String.raw`\blost connection|\bconnection (?:to \S+ )?(?:was )?lost|server (?:closed the connection|has gone away)|\b(?:request|download|upload)\b.{0,200}?timed out`,
    ),
    summary: 'The program could not reach a server.',
    advice: CHECK_NETWORK,
    matches: ['ERROR: could not connect to the catalogue service'],
  },
  {
    ...VAGUE,
    id: 'wording/hang',
    category: 'hang',
    cues: ['deadlock', 'no progress', 'hung', 'hang detected', 'stalled'],
    pattern:
      /\bdeadlock (?:was )?detected|\bdetected (?:a )?deadlock|are asleep - deadlock|\bno progress (?:for|in|after) \d+ ?(?:s|sec|min|h)|\bhang detected|(?:appears|seems) to (?:be|have) (?:hung|stalled)/i,
    summary: 'The program found that it had stopped making progress.',
    advice: {
      kind: 'check',
      action: 'Run it again, and take the stack of each process once it stalls.',
      expect: "One process's stack differs from the rest, or all wait on the same lock or file.",
    },
    matches: [
      'FATAL: no progress for 600 seconds, watchdog aborting',
      'fatal error: all goroutines are asleep - deadlock!',
    ],
  },
];
