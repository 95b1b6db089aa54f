import type { Rule } from '../../../model/rule.js';

export const harmlessRules: Rule[] = [
  {
    id: 'harmless/locale',
    role: 'noise',
    cues: ['setlocale', 'setting lc_', 'setting locale', 'cannot set lc_', 'set locale', 'set the locale'],
    pattern:
      /warning: setlocale: .*|Setting (?:LC_\w+|locale) failed.*|locale: Cannot set LC_.*|(?:Failed to|can't) set (?:the )?locale.*/,
    summary: 'The locale is not installed on the node, so the default is used.',
    source: 'bash, Perl, R',
    matches: [
      '/bin/bash: warning: setlocale: LC_ALL: cannot change locale (en_US.UTF-8): No such file or directory',
      '1: Setting LC_CTYPE failed, using "C"',
    ],
  },
  {
    id: 'harmless/no-terminal',
    role: 'noise',
    cues: [
      'no job control',
      'terminal process group',
      'tput: ',
      'stty: ',
      'mesg: ',
      'term environment',
      'no access to tty',
    ],
    pattern:
      /no job control in this shell|cannot set terminal process group.*|tput: (?:No value for \$TERM|unknown terminal).*|(?:stty|mesg): .{0,40}(?:Inappropriate ioctl|Invalid argument).*|TERM environment variable not set|no access to tty.*/,
    summary: 'A start-up file expected a terminal, which a batch job does not have.',
    source: 'bash, csh, tput, stty',
    matches: ['bash: cannot set terminal process group (-1): Inappropriate ioctl for device'],
  },
  {
    id: 'harmless/loader',
    role: 'noise',
    cues: ['cannot be preloaded', 'no version information', 'importing function definition'],
    pattern:
      /ERROR: ld\.so: object .{1,400} cannot be preloaded.*|no version information available.*|error importing function definition for.*/,
    summary: 'The loader or shell skipped something inherited from the environment, and went on.',
    source: 'ld.so, bash',
    matches: [
      "ERROR: ld.so: object '/opt/xalt/libxalt_init.so' from LD_PRELOAD cannot be preloaded (cannot open shared object file): ignored.",
    ],
  },
  {
    id: 'harmless/java-logging',
    role: 'noise',
    cues: [
      'slf4j',
      'log4j:warn',
      'statuslogger',
      'native-hadoop',
      'illegal reflective',
      'picked up _java',
      'picked up java',
    ],
    pattern:
      /^SLF4J(?:\(W\))?: .*|^log4j:WARN .*|ERROR StatusLogger .*|Unable to load native-hadoop library.*|WARNING: .{0,60}[Ii]llegal reflective access.*|^Picked up _?JAVA_.*/,
    summary: 'A Java library reports how it is set up.',
    source: 'SLF4J, Log4j, Hadoop, JVM',
    matches: ['SLF4J: Failed to load class "org.slf4j.impl.StaticLoggerBinder".'],
  },
  {
    id: 'harmless/desktop',
    role: 'noise',
    cues: [
      'fontconfig error',
      'xdg_runtime_dir',
      'libgl error',
      'cannot find name for',
      'dconf-critical',
      'dconf-warning',
      'qstandardpaths',
      'alsa lib',
      'debconf: ',
    ],
    pattern:
      /Fontconfig error: .*|XDG_RUNTIME_DIR (?:not set|is invalid).*|libGL error: .*|dconf-(?:CRITICAL|WARNING).*|cannot find name for (?:user|group) ID.*|^QStandardPaths: .*|^ALSA lib .*|^debconf: .*/,
    summary: 'The node lacks a desktop service that the program can do without.',
    source: 'fontconfig, Qt, Mesa, id',
    matches: [
      'QStandardPaths: error creating runtime directory /run/user/1 (Permission denied)',
      'Fontconfig error: No writable cache directories',
    ],
  },
  {
    id: 'harmless/traceback-heading',
    role: 'noise',
    cues: ['exception in thread', 'error in atexit', 'error processing line'],
    pattern: /^(?:Exception in thread [^"]{1,200}|Error in atexit\S+|Error processing line \d+ of \S+\.pth):$/,
    summary: 'Python says where the traceback below comes from.',
    source: 'Python',
    matches: ['Exception in thread Thread-1 (_pin_memory_loop):'],
  },
  {
    id: 'harmless/skipped-item',
    role: 'noise',
    cues: ['c_bands', 'nltk_data', 'error while decoding', 'missing logger folder'],
    pattern:
      /c_bands: +\d+ eigenvalues not converged|^\[nltk_data\] .*|^\[\w+ @ 0x\w+\] error while decoding .*|^Missing logger folder: .*/,
    summary: 'A library tells of a setback that it works around.',
    source: 'Quantum ESPRESSO, NLTK, FFmpeg, Lightning',
    matches: ['c_bands:  1 eigenvalues not converged'],
  },
];
