import type { LandmarkRule } from '../../model/rule.js';
import { firstOf } from './system/patterns.js';
import { anyOf, words } from './system/wording.js';

const ENDED = '(?:finished|completed?|done|ended|over|succeeded|success(?:ful)?)';
/** What may follow the word that says so: nothing, a time, or a second sentence. */
const THEN = String.raw`(?: successfully| normally| without errors?)?(?:\W*$|[.!:,] | (?:at|in|after|on|with (?:status|code) 0|\(|\d))`;
/** One step of many, or a preparation. Its finish is not the work's. */
const NOT_A_PART = String.raw`^(?!.*\b(?:epoch|step|stage|phase|iter(?:ation)?|batch|chunk|fold|trial|round|sample|checkpoint|download\w*|upload\w*|install\w*|load(?:ed|ing)?|import\w*|init\w*|set-?up|start-?up|warm-?up|config\w*|compil\w*|abort|clean-?up|activat\w*|sync\w*)\b.{0,40}?\b${ENDED})`;
/** `Solving environment: done`, `Reading package lists... Done`. */
const NOT_A_TICK = String.raw`(?!\W*(?!training)[a-z]+ing\b.*(?:\.\.\.|:) *done)`;
const NO_DOUBT = String.raw`(?!.*(?:\b(?:not|never|un(?:success|finish|complet)\w*|(?<!without |no |0 )(?:errors?|fail\w*)\b(?![:=] ?0)|if|when|until|once|before|waiting|will|abnormal\w*|prematurely|cancell?ed|killed)\b|n't\b|\b(?:code|status|rc)\W{1,3}-?[1-9]|\d ?% ?(?:done|complete)))`;
const HAS_ENDED = `(?:(?:is|are|has|have|was|has been|successfully) )?${ENDED}${THEN}`;
/** What a whole job is called. */
const WORK =
  '(?:(?:pre-?|fine-?)?(?:training|tuning)|run|pipeline|workflow|simulation|analysis|calculations?|computation|processing|process|program|execution|experiments?|assembly|annotation|inference|prediction|optimi[sz]ation|benchmark|report)';
const ENDING_CUES = words('finish, complet, done, ended, over, succe');

/** Lines that tell where a run starts and how it ends. A scheduler's own are its platform's. */
export const landmarkRules: LandmarkRule[] = [
  {
    id: 'landmark/nohup',
    role: 'landmark',
    marks: 'opening',
    cues: ['nohup: ignoring'],
    pattern: /^nohup: ignoring input/,
    summary: 'A command was started under nohup.',
    source: 'nohup',
    matches: ['nohup: ignoring input'],
  },
  {
    id: 'landmark/program-finish',
    role: 'landmark',
    marks: 'finish',
    cues: words(`normal termination, terminated normally, job done, program ended, total wall time, finished mdrun, gromacs reminds, end,
      finalising parallel, success complete, build success, train_runtime, predict_runtime, max_steps_reached,
      trainer.fit, exits successfully, shutdown complete, thank you for using, general timing, reached required,
      writing wavefunctions, total times, elapsed time, analysis has been, normal end, execution ended,
      proc.time, process to finish, finished with status, molpro calc,
      thank you very, happy landing, end of model, abaqus job, amrex, wallclock, performance:, after training,
      psi4 exiting`),
    pattern: firstOf(
      /^End$|^JOB DONE\.$/,
      anyOf(
        String.raw`^\W*(?:Normal termination|Finished mdrun|GROMACS reminds you|Total wall time:|Finalising parallel run|BUILD SUCCESS|Thank you for using (?!the |our ))`,
        String.raw`(?<!job +)\bterminated normally|PROGRAM ENDED AT|SUCCESS COMPLETE|NORMAL END\b|Execution ended Normally`,
        String.raw`General timing and accounting|reached required accuracy|^\s*writing wavefunctions$|^\s*Total times +cpu:`,
        String.raw`\b(?:train|predict)_runtime\b|max_steps_reached|Trainer\.fit\W+stopped|Process \d+ exits successfully|Application shutdown complete`,
        String.raw`\] [\w.]+ done\. Elapsed time|THE ANALYSIS HAS BEEN COMPLETED|^> proc\.time\(\)|finished with status \W?Succeeded|process to finish\.\.\. \(success\)`,
        '^Molpro calculation terminated$|Thank you very much for using Q-Chem|Happy landing!|Psi4 exiting successfully|END OF MODEL RUN',
        String.raw`^Abaqus JOB \S+ COMPLETED|^AMReX \S+ finalized|wallclock\(\) was called|^Performance: +[\d.]+ +[\d.]+|\[after training is done\]`,
      ),
    ),
    summary: 'The program reached its own end.',
    source: 'Gaussian, ORCA, Quantum ESPRESSO, CP2K, VASP, NWChem, LAMMPS, GROMACS, OpenFOAM, WRF, GATK, R, trainers',
    matches: [
      ' Normal termination of Gaussian 16 at Wed Jul 30 07:40:38 2025.',
      '****ORCA TERMINATED NORMALLY****',
      "{'train_runtime': 11174.986, 'epoch': 10.0}",
      '`Trainer.fit` stopped: `max_epochs=500` reached.',
    ],
    rejects: ['Primary job  terminated normally, but 1 process returned', 'Thank you for using the cluster'],
  },
  {
    id: 'landmark/tool-summary',
    role: 'landmark',
    marks: 'claim',
    cues: words(`real time, overall alignment, analysis complete, time used, queries aligned, reads written, bases processed,
      gromacs reminds, exiting leap, end of do-file, training, early stop, total wall`),
    pattern: anyOf(
      String.raw`^\[(?:M::)?main\] Real time:|% overall alignment rate$|^Analysis complete for |^fastp v\S+ time used|^\d+ queries aligned\.|^reads written +:|^Bases Processed:`,
      '^GROMACS reminds you:|^Exiting LEaP: Errors = 0;|^end of do-file$|^Total wall-clock time used',
      String.raw`^(?!.*\b(?:epoch|step|iter|batch)).{0,80}?\btraining (?:took|time) \d+:\d\d:|(?<!(?:using|use|with|no|before|for|until|enabled?) )\bearly stopping(?:$|[.!]| triggered| at | after )`,
    ),
    summary: 'A tool has summed up its work. The job may have more steps.',
    source:
      'BWA, minimap2, Bowtie, HISAT2, FastQC, fastp, DIAMOND, SRA tools, BBTools, GROMACS, LEaP, Stata, IQ-TREE, trainers',
    matches: [
      '[main] Real time: 0.641 sec; CPU: 0.586 sec',
      '95.12% overall alignment rate',
      'Epoch 12: early stopping',
    ],
    rejects: ['Epoch 3 training time 0:21:34', 'EarlyStopping counter: 2 out of 5', 'early stopping patience: 5'],
  },
  {
    id: 'landmark/work-finished',
    role: 'landmark',
    marks: 'claim',
    precision: 'broad',
    cues: [
      ...ENDING_CUES,
      ...words('end of, total, exit, passed, normal, final, converged, elapsed, terminated, training time'),
    ],
    pattern: new RegExp(
      `${NOT_A_PART}${NOT_A_TICK}${NO_DOUBT}(?:${[
        String.raw`.{0,120}?\b(?:${WORK}|all \w+) ${HAS_ENDED}`,
        String.raw`(?:.{0,80}?[\]:-] )?\W*(?:done|finished|completed) (?:training|all|the|running|processing)\b|^\W*converged\b`,
        String.raw`.{0,80}?\b(?:end of (?:the )?(?:simulation|run|program|training|calculation|analysis)\b|final (?:model|checkpoint|results?) saved|final (?:test|eval\w*|val\w*)[ _](?:acc|loss|score)|final assembly:)`,
        // Beside a counter, it is the time so far.
        String.raw`(?!.*\b(?:epoch|step|iter(?:ation)?|batch)\W+\d).{0,80}?\b(?:total (?:\w+ ){0,2}(?:run)?time(?: taken| elapsed| ?[:=]? *\d)|training time: *\d)`,
        String.raw`.{0,80}?\b(?:(?:tests?|suite|checks) passed|\d+ passed\b)`,
      ].join('|')})`,
      'i',
    ),
    summary: 'The work is said to have finished.',
    source: 'any program or script',
    matches: [
      'Training completed',
      '======= SPAdes pipeline finished.',
      'End of the simulation!',
      'Total training time: 4:49:16.701480 (0.8678s / it)',
    ],
    rejects: [
      'Training did not complete successfully',
      'Successfully installed torch-2.4.0',
      '==== 3 failed, 10 passed in 2.1s ====',
      'FAILED: done at Fri May  1 08:11:12 PM PDT 2026',
      'Epoch 3 completed',
      'iter #   5 total cpu time :  1364.7 secs   av.it.:   9.3',
      'Training finished with exit code 1',
      'Model loading complete.',
      'Reading package lists... Done',
      'Validation finished',
    ],
  },
  {
    id: 'landmark/done',
    role: 'landmark',
    marks: 'done',
    precision: 'broad',
    cues: [...ENDING_CUES, 'exit', 'normal', 'results'],
    pattern: new RegExp(
      `${NOT_A_PART}${NOT_A_TICK}${NO_DOUBT}(?:${[
        String.raw`.{0,120}?\b(?:(?:completed?|finished|ended|exit(?:s|ed|ing)|terminated|ran) (?:successfully|normally)|successfully (?:completed|finished)|job success|successfully stopped SparkContext|exit (?:code|status):? 0\b)`,
        String.raw`(?:.{0,80}?[\]:-] )?\W*(?:all |(?:validation|eval\w*|test\w*) (?:is )?)?(?:done|finished|completed?|success)${THEN}`,
        String.raw`(?:.{0,80}?[\]:-] )?\W*(?:\w+ )?results (?:have been )?(?:saved|written) (?:to|in)\b`,
      ].join('|')})`,
      'i',
    ),
    summary: 'Something is said to be done, by the program or by its script.',
    source: 'any program or script',
    matches: ['[Rank 0] done', 'Job completed successfully', 'All done'],
    rejects: ['FAILED: done at Fri May  1 08:11:12 PM PDT 2026', 'Job did not complete successfully', '45% done'],
  },
  {
    id: 'landmark/stage-done',
    role: 'landmark',
    marks: 'stage',
    precision: 'broad',
    cues: ENDING_CUES,
    pattern: new RegExp(String.raw`${NOT_A_PART}${NOT_A_TICK}${NO_DOUBT}.{0,120}?\b[a-z][\w.-]+ ${HAS_ENDED}`, 'i'),
    summary: 'Something is said to be done, which may be the work or one stage of it.',
    source: 'any program or script',
    matches: ['MetaQUAST finished.', 'Weight Filter Done'],
  },
  {
    id: 'landmark/help',
    role: 'landmark',
    marks: 'help',
    precision: 'broad',
    cues: ['usage'],
    pattern: /^usage:/i,
    summary: 'What follows is help text, and not the work.',
    source: 'any program',
    matches: ['Usage: weave [options] FILE'],
  },
  {
    id: 'landmark/script-closing',
    role: 'landmark',
    marks: 'closing',
    precision: 'broad',
    cues: words('job, script, end, finish, resource, epilog'),
    pattern:
      /^\W*(?:(?:\[[^\]]{1,30}\] ?|\w+ )?(?:job|script)(?: \d{4,})? (?:has |is )?(?:finished|ends|ended|completed?|done|summary|statistics|stats(?!:$)|report|efficiency)\b(?! successfully| normally)|(?:end(?:ing)?|finish) of (?:the )?(?:job|script)\b|resources? (?:usage|used|utili[sz]ation)|(?:begin )?(?:\w+ )?epilog)/i,
    summary: 'The script or the site says that the job is over, however it went.',
    source: 'job scripts and site epilogues',
    matches: ['Job finished at Tue Mar  4 10:00:00 UTC 2025', '**** Job ends ****'],
    rejects: ['Job stats:'],
  },
  {
    id: 'landmark/site-epilogue',
    role: 'landmark',
    marks: 'closing',
    isSites: true,
    cues: ['epilog'],
    pattern: /^\W*(?:(?:begin|start(?:ing)?|running) (?:\w+ ){0,2})?epilog/i,
    summary: "What follows is the site's own script, which runs after the job.",
    source: 'site epilogues',
    matches: ['Begin Torque Epilogue (Sun Jul 24 01:10:06 2016)'],
  },
  {
    id: 'landmark/trailer',
    role: 'landmark',
    marks: 'trailer',
    precision: 'broad',
    cues: words('task, end, finish, real'),
    pattern:
      /^\W*(?:(?:\[[^\]]{1,30}\] ?)?task (?:finished|ended|completed?|done)\b|(?:end(?:ing)?|finish) (?:time|date)\b|real\s+\d+m)/i,
    summary: 'What follows is timings, and not the work.',
    source: 'job scripts and `time`',
    matches: ['real\t13m28.846s', 'END TIME: Thu May  1 17:13:54 CEST 2025'],
  },
];
