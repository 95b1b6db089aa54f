import type { StartRule } from '../../../model/rule.js';
import { CHECK_ACCESS, CHECK_NETWORK, CHECK_NUMERICS } from './advice.js';
import { withAnyPath } from './patterns.js';
import { anyOf, CANNOT, VAGUE, words } from './wording.js';

const SOFTWARE = `(?:package|library|module|plugin|executable|binary|program|dependency|driver|compiler|interpreter)`;

export const runWordingRules: StartRule[] = [
  {
    ...VAGUE,
    id: 'wording/numerical',
    category: 'numerical',
    cues: words(`nan, nans, inf, infs, infinit, finite, diverg, converge, singular, positive, ill-cond, unstable,
      instabilit, blow, blew, negative, cfl, courant, floating, overflow, zero pivot, too small, nonfinite,
      nonconverge, unphysical, nonphysical, physical, out of, too, conserv, balance, ridging, iterations, maximum,
      optimal, failed, underflow, math, domainerror, cholesky, scf, lost atoms, bounds, explo, arithmetic, scale,
      numerical`),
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
      String.raw`\b(?:problems?|error|fail\w*)\b.{0,20}?\bcholesky|\bcall to [sdcz](?:he|sy|po|ge)\w{2,4} failed|\b(?:SCF|self-consisten\w+) (?:\w+ )?(?:fail|not achieved)|\b(?:system|simulation|gradients?|loss) (?:is |has )?explod|erroneous arithmetic|\bloss scale\b.{0,30}?minimum`,
      String.raw`\bnumerical result out of range`,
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
    id: 'wording/environment',
    category: 'environment',
    cues: words(`install, version, package, library, module, plugin, executable, binary, program, dependency,
      driver, compiler, interpreter, path, compiled, built, require, or newer, or later, or higher, abi, proj.db,
      java gateway, namespace, symbol, glibc, cxxabi, no module, no package, gpu, cuda, nvidia, support,
      capability, kernel image, command, upgrade, update, variable, shared, conda, recent, function, removed,
      mirror, resource, gladload, opengl`),
    pattern: anyOf(
      String.raw`\b(?:not|n't) (?:\w+ )?installed|\bplease install|\bis (?:\S+ ){1,2}installed\?`,
      String.raw`\bversion (?:mismatch|conflict)|\b(?:incompatible|unsupported|wrong) (?:\w+ )?version|\bversion\b.{0,60}?(?:too old|(?:is )?required|not supported|incompatible)`,
      String.raw`\brequires? \S+ (?:version |>=? ?)\d|\d or (?:newer|later|higher) (?:is )?required`,
      String.raw`\b${SOFTWARE}\b.{0,80}?(?:not (?:be )?(?:found|loaded|linked|available)|is missing)`,
      String.raw`(?:${CANNOT} (?:find|load|locate)|missing) (?:\S+ ){0,3}${SOFTWARE}\b`,
      String.raw`(?:${CANNOT} (?:find|locate) (?:\S+ ){1,3}|\bnot (?:found )?)[io]n (?:your |the )?\$?PATH\b`,
      String.raw`\b(?:not provided by|not an exported object from|not exported (?:by|from)) (?:\w+ )?['‘]?(?:${SOFTWARE}|namespace)|\b(?:built|compiled) (?:against|under|for) (?:a different|an? (?:older|newer))`,
      String.raw`\bnot (?:compiled|built) with|\b(?:compiled|built) without|\bsupport for\b.{0,60}?\bnot (?:included|compiled|enabled|built)`,
      String.raw`\bABI (?:\w+ )?(?:mismatch|incompatib)|\bcannot find proj\.db|Java gateway process exited`,
      String.raw`\bno (?:module|package) (?:named|called)|\b(?:undefined|unresolved) symbol|\bsymbol (?:lookup error|not found)|(?:\S+: )?version \W(?:GLIBC(?:XX)?|CXXABI)_[\d.]+\W+not found|(?:\S+: )?\bcommand not found|${CANNOT} (?:load|open) (?:shared (?:object|librar).*|\S*lib\S+\.so)`,
      String.raw`\b(?:no|not find (?:an?y? )?) ?(?:\S+ )?(?:GPUs?|CUDA|NVIDIA)(?:[ -](?:capable|devices?|drivers?|runtime|GPUs?))* (?:\w+ )?(?:found|available|detected|on your)|\b(?:CUDA|GPU) (?:is )?(?:not available|unavailable)|\bcompute capability|\bno kernel image`,
      String.raw`\b(?:driver|library|compiler|toolkit)\b.{0,60}?\b(?:too old|insufficient|mismatch|initiali[sz]ation failed)|\bversion\b.{0,40}?(?:not|n't) match\b.{0,40}?\bversion|\b(?:more recent|newer|older) version of|\b(?:please|try|need to) (?:upgrad|updat)(?:e|ing)\b|\b(?:pip|conda) install\b`,
      String.raw`\b(?:CPU|processor|GPU|hardware|setup) does(?: not|n't) support|\bnot (?:enabled|included|available|supported) in this (?:\w+ )?(?:binary|build|executable|installation)|\b[A-Z]+_(?:HOME|ROOT|PATH)\b.{0,30}?(?:not (?:set|defined)|undefined)|\b(?:creat\w+|activat\w+) (?:the )?conda env`,
      String.raw`\bcommand \S+ is unrecognized|\bcould not find function|\bwas removed in (?:the )?\S+ v?\d|\bsetting the environment variable|${CANNOT} install\b|\bwithout setting a mirror`,
      String.raw`\bResource \S+ not found|\bseem to be a Python package|\bgladLoadGL error`,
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
      writeable, readable, credential, token, api key, access, allowed, permitted, login, read-only, expired, create`),
    pattern: withAnyPath(
      anyOf(
        String.raw`\bunauthori[sz]ed|\bunauthenticated|\bforbidden\b|access (?:is |was )?denied|not authori[sz]ed|not (?:allowed|permitted) to (?:read|write|access)|login failed|authentication ?(?:fail|error|required)|(?:insufficient|no|not have|n't have) (?:\w+ )?(?:permission|privilege|access\b)|no[tn][ -](?:write?able|readable)|${CANNOT} create (?:the )?(?:\w+ )?(?:directory|folder)|(?:invalid|expired|missing) (?:credentials?|api key|(?:access|auth) token)|(?:token|credentials?) (?:has |have |is )?expired`,
        String.raw`\bpermissions? (?:denied|error)|(?:not|n't) have \S+ (?:access|permission)|\b(?:is|mounted) read-only|\bexpired token|\bapi[_ ]key\b.{0,20}?not (?:configured|set|found)`,
      ),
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
    id: 'wording/network',
    category: 'network',
    cues: words(`connect, download, unreachable, network, resolve, reach, gone away, timed out, route, resolution,
      service, gateway, ssl, tls`),
    pattern: anyOf(
      String.raw`${CANNOT} (?:connect|download|reach (?:the )?(?:server|host)|resolve host|establish (?:\w+ ){0,2}connection)`,
      String.raw`\b(?:connection|download|network) ?(?:failed|failure|error)|(?:host|server|network) (?:is )?unreachable`,
      String.raw`\blost connection|\bconnection (?:to \S+ )?(?:was )?lost|server (?:closed the connection|has gone away)|\b(?:request|download|upload)\b.{0,200}?timed out`,
      String.raw`\bno route to|\bname resolution|\b(?:service (?:temporarily )?unavailable|bad gateway|gateway time-?out)|\b(?:SSL|TLS) (?:handshake|connect)\w* (?:\w+ )?(?:fail|error)|\bconnection (?:to \S+ )?timed out`,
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
