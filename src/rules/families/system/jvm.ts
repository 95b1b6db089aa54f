import type { Rule } from '../../../model/rule.js';
import { MEMORY_CAVEAT } from './advice.js';
import { firstOf } from './patterns.js';

export const jvmRules: Rule[] = [
  {
    id: 'jvm/heap',
    role: 'start',
    category: 'host-oom',
    force: 'fatal',
    cues: ['outofmemoryerror', 'java heap space', 'gc overhead limit'],
    pattern:
      /java\.lang\.OutOfMemoryError(?:: (?:Java heap space|GC overhead limit exceeded)|\s*$)|: (?:Java heap space|GC overhead limit exceeded)/,
    summary: 'The Java heap is full.',
    caveat: "The heap's size is set by -Xmx, so more memory for the job does not help by itself.",
    advice: {
      kind: 'fix',
      action: "Raise -Xmx, keeping it near 80% of the job's memory, and raise that too if need be.",
      expect: 'It gets past this point. A kill with exit code 137 would mean that the heap now outgrows the job.',
    },
    source: 'JVM',
    matches: [
      'Exception in thread "main" java.lang.OutOfMemoryError: Java heap space',
      'java.lang.OutOfMemoryError: GC overhead limit exceeded',
    ],
    rejects: ['Picked up _JAVA_OPTIONS: -XX:+ExitOnOutOfMemoryError'],
  },
  {
    id: 'jvm/other-memory',
    role: 'start',
    category: 'host-oom',
    force: 'fatal',
    cues: ['outofmemoryerror'],
    pattern:
      /java\.lang\.OutOfMemoryError: (?!Java heap space|GC overhead|[Uu]nable to create (?:new )?native)(?<pool>[A-Za-z][\w ]{0,60})/,
    summary: ({ pool }) => `The JVM reached a memory limit other than the heap's: ${pool}.`,
    caveat: 'No setting lets one array hold more than two thousand million elements.',
    advice: {
      kind: 'fix',
      action: 'Raise the limit that is named (-XX:MaxMetaspaceSize, -XX:MaxDirectMemorySize), or split the input.',
      expect: 'It gets past this point.',
    },
    source: 'JVM',
    matches: [
      'java.lang.OutOfMemoryError: Metaspace',
      'java.lang.OutOfMemoryError: Requested array size exceeds VM limit',
    ],
  },
  {
    id: 'jvm/native-memory',
    role: 'start',
    category: 'host-oom',
    force: 'fatal',
    cues: [
      'insufficient memory for the java',
      'native memory allocation',
      'could not reserve enough',
      'commit_memory',
      'could not allocate metaspace',
      'could not allocate compressed',
    ],
    pattern:
      /insufficient memory for the Java Runtime|Native memory allocation \(\w+\) failed|Could not reserve enough space for|os::commit_memory\(.{0,80}?failed.*|Could not allocate (?:metaspace|compressed class space)/,
    summary: 'The system refused the JVM the memory that it asked for.',
    caveat: `${MEMORY_CAVEAT} A limit on address space (\`ulimit -v\`) has the same effect.`,
    advice: {
      kind: 'fix',
      action: "Lower -Xmx and -Xms to about 80% of the job's memory, or give the job more.",
      expect: 'The JVM starts, and can grow to its full heap.',
    },
    source: 'HotSpot',
    matches: [
      '# There is insufficient memory for the Java Runtime Environment to continue.',
      'Could not reserve enough space for 33554432KB object heap',
    ],
  },
  {
    id: 'jvm/threads',
    role: 'start',
    category: 'resource-limit',
    cues: ['native thread', 'create gc thread', 'create worker gc'],
    pattern: /OutOfMemoryError: [Uu]nable to create (?:new )?native thread|Cannot create (?:worker )?GC thread/,
    summary: 'The JVM could not start another thread.',
    caveat: 'Despite the name of the error, a larger heap makes this worse.',
    advice: {
      kind: 'fix',
      action: "Set -XX:ActiveProcessorCount to the job's cores, and run fewer JVMs on one node.",
      command: 'ulimit -u',
      expect: 'Your threads on the node stay below this number.',
    },
    source: 'JVM',
    matches: [
      'java.lang.OutOfMemoryError: unable to create native thread: possibly out of memory or process/resource limits reached',
    ],
  },
  {
    id: 'jvm/too-old',
    role: 'start',
    category: 'environment',
    cues: ['unsupportedclassversion', 'unsupported class file', 'inaccessibleobject'],
    pattern: firstOf(
      /UnsupportedClassVersionError.{0,300}?(?:class file|minor) version (?<format>\d+)/,
      /UnsupportedClassVersionError|Unsupported class file major version|InaccessibleObjectException/,
    ),
    summary: ({ format }) =>
      format
        ? `The program needs Java ${Number(format) - 44} or later.`
        : 'The program does not suit this version of Java.',
    caveat: 'JAVA_HOME and PATH may name different versions.',
    advice: {
      kind: 'fix',
      action: ({ format }) =>
        `Load ${format ? `Java ${Number(format) - 44}` : 'the Java that the program asks for'} in the job script.`,
      command: 'java -version',
      expect: 'Inside the job, this prints that version.',
    },
    source: 'JVM',
    matches: [
      'java.lang.UnsupportedClassVersionError: picard/cmdline/PicardCommandLine has been compiled by a more recent version of the Java Runtime (class file version 61.0)',
    ],
  },
  {
    id: 'jvm/class-not-found',
    role: 'start',
    category: 'environment',
    cues: [
      'classnotfound',
      'noclassdeffound',
      'nosuchmethoderror',
      'unsatisfiedlink',
      'load main class',
      'jarfile',
      'java_home',
    ],
    pattern:
      /(?:ClassNotFoundException|NoClassDefFoundError|NoSuchMethodError|UnsatisfiedLinkError): |Could not find or load main class|(?:Unable to access|Invalid or corrupt) jarfile(?: (?<path>\S+))?|JAVA_HOME is (?:not set|not defined correctly|set to an invalid)/,
    summary: ({ path }) => `Java could not load ${path ?? 'part of the program'}.`,
    caveat: 'Two versions of one jar on the class path give some of the same messages.',
    advice: {
      kind: 'check',
      action: ({ path }) =>
        path
          ? `Give the full path of ${path}, as \`java -jar\` does not search for it. For a module's jar, \`module show\` gives the folder.`
          : "Check that each jar on the job's class path exists on the node, and that their versions belong together.",
      expect: 'A path is wrong or empty, or one jar is of another release.',
    },
    source: 'JVM',
    matches: ['Error: Unable to access jarfile /picard.jar', 'java.lang.NoClassDefFoundError: scala/Product'],
  },
  {
    id: 'jvm/bad-option',
    role: 'start',
    category: 'config',
    force: 'fatal',
    cues: ['heap size', 'unrecognized vm option', 'too small maximum', 'too small initial'],
    pattern:
      /Invalid (?:maximum|initial) heap size|Initial heap size set to a larger|Unrecognized VM option|Too small (?:maximum|initial) heap/,
    summary: 'The JVM rejected one of its options.',
    caveat: 'The option may come from _JAVA_OPTIONS or JAVA_TOOL_OPTIONS.',
    advice: {
      kind: 'fix',
      action: 'Correct the option. A size is a whole number with one letter, as in -Xmx8g.',
      expect: 'The JVM starts.',
    },
    source: 'HotSpot',
    matches: ['Invalid maximum heap size: -Xmx7.5g'],
  },
  {
    id: 'jvm/crash',
    role: 'start',
    category: 'native-crash',
    force: 'fatal',
    cues: ['detected by the java', 'at pc='],
    pattern: /A fatal error has been detected by the Java Runtime|# +SIG[A-Z]+ \(0x\w+\) at pc=/,
    summary: 'The JVM crashed in native code.',
    caveat: 'SIGBUS here usually means that /tmp or a mapped file ran out of space.',
    advice: {
      kind: 'check',
      action: 'Read "Problematic frame" in the hs_err_pid log, then update that library or switch to its Java version.',
      expect: 'The frame names a native library, such as a compression or vector one.',
    },
    source: 'HotSpot',
    matches: ['#  SIGSEGV (0xb) at pc=0x00007f3c1d2e4a10, pid=4121, tid=4122'],
  },
  {
    id: 'jvm/not-started',
    role: 'follow',
    cues: ['create the java virtual', 'fatal exception has occurred', 'initialization of vm', 'jni error has'],
    pattern:
      /Could not create the Java Virtual Machine|A fatal exception has occurred\. Program will exit|Error occurred during initialization of VM|A JNI error has occurred/,
    summary: 'The JVM did not start.',
    source: 'HotSpot',
    matches: ['Error: Could not create the Java Virtual Machine.'],
  },
];
