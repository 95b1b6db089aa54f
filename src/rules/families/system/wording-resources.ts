import type { StartRule } from '../../../model/rule.js';
import { MORE_MEMORY } from './advice.js';
import { anyOf, CANNOT, VAGUE, words } from './wording.js';

export const resourceWordingRules: StartRule[] = [
  {
    ...VAGUE,
    id: 'wording/memory',
    category: 'host-oom',
    cues: words(`memory, alloc, oom, ram, malloc, calloc, realloc, heap`),
    pattern: anyOf(
      String.raw`^(?!.{0,400}\b(?:cuda|gpu|device|hip|vram|hbm|shared memory|RESOURCE_EXHAUSTED|locked memory|TLS block|native thread))(?:.{0,400}?)(?:out[ -]of[ -]memory|memory (?:\w+ )?(?:required|needed|requested).{0,60}?(?:more than|exceeds|available)|allocating .{1,40}? failed|(?:not enough|insufficient|too little|ran out of) (?:\w+ )?(?:memory|RAM)\b|(?:cannot|can't|could not|couldn't|unable to|failed to) allocate(?! (?:\w+ )?(?:port|resources|nodes?|address))|allocation (?:of .{1,40} )?fail|memory limit.{0,40}?(?:exceeded|reached)|exceed\w* .{0,40}?memory|\bOOM\b)`,
      String.raw`^(?!.{0,400}\b(?:cuda|gpu|device|hip|vram|hbm))(?:.{0,400}?)(?:\b(?:m|c|re)alloc(?:\(\))?:? (?:\w+ )?(?:fail|error|returned null)|\bbad[ _]alloc|\bmemory (?:error|exhausted|allocation (?:error|problem))|\blow on memory|\bOOMKilled|\berror (?:in |while )?allocating\b)`,
      String.raw`\brefuses to provide memory`,
    ),
    summary: 'The program ran out of memory.',
    advice: { ...MORE_MEMORY, kind: 'check' },
    matches: ['ERROR: failed to allocate 48 GB for the hash table', 'fatal: not enough memory'],
    rejects: ['ERROR: failed to allocate 2 GB on device 0'],
  },
  {
    ...VAGUE,
    id: 'wording/gpu-memory',
    category: 'gpu-oom',
    cues: words(`memory, alloc, vram, oom, exhausted, cache`),
    pattern: anyOf(
      String.raw`\b(?:cuda|gpu|device|vram).{0,80}?(?:out of memory|alloc\w* fail|failed to allocate)|(?:out of|not enough|insufficient) (?:free )?(?:(?:gpu|device|video) memory|vram)|(?:out of memory|(?:not|n't|unable to|failed to) allocate).{0,80}?\b(?:cuda|gpu|device|vram)`,
      String.raw`\bOOM\b.{0,200}?\b(?:GPU|cuda)|\bRESOURCE[_ ]EXHAUSTED\b.{0,20}?(?:out of memory|OOM|allocat)|\bKV[ -]cache\b.{0,60}?(?:exhausted|is full|larger than the available)|\b(?:free|available) (?:GPU memory|memory on (?:the )?(?:device|GPU))\b.{0,60}?less than`,
    ),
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
    id: 'wording/disk',
    category: 'disk-full',
    cues: words(`space, storage, full, quota, disk`),
    pattern: anyOf(
      String.raw`(?:out of|not enough|insufficient|no) (?:free )?(?:(?:disk|scratch|storage|temp\w*) space|storage\b|space (?:in|on) /)|(?:file ?system|partition|volume) (?:\S+ )?is full|(?:disk ?space|storage) quota.{0,200}?exceeded`,
      String.raw`\bno (?:more |free )?space (?:left|available|remaining)|\bdisk (?:is )?full|\bdisk quota (?:\w+ )?exceeded`,
    ),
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
    cues: words(`quota, limit, ulimit, rlimit, too many, licen, thread, maximum, locked`),
    pattern: anyOf(
      String.raw`\bquota\b.{0,60}?(?:exceeded|reached|exhausted)|exceed\w* .{0,40}?\bquota|(?<!(?:time|memory|iteration|recursion|step|retry) )\blimit (?:\w+ )?(?:exceeded|reached)|\brate[ -]?limit|\b[ur]limit|too many (?:connections|clients|requests|processes|threads|jobs)|\blicen[sc]es?\b.{0,60}?(?:expired|unavailable|not available|denied|fail|in use)|(?:no|invalid|obtain|check ?out) (?:\w+ ){0,2}licen[sc]e|\blicen[sc]ed (?:to|for)\b|size-limited licen[sc]e`,
      String.raw`\btoo many open|${CANNOT} (?:start|create|spawn) (?:\w+ ){0,2}thread|\bmax locked memory|\blicens(?:ing|e (?:manager|server|checkout)) (?:error|fail)`,
    ),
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
];
