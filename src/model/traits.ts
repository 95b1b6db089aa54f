import type { FileKind, Naming } from './evidence.js';

/** What shared code must know of a platform, whoever ran the job. It is data and cheap, pure tests. */
export interface Traits extends Marks {
  /** The outside programs that it asks. No other may be run. */
  programs?: readonly string[];
  /** By a general rule's id, a sentence to add to its step. A log seldom shows what ran it, so it names the platform. */
  tips?: Readonly<Record<string, string>>;
  naming?: Naming;
  /** The kind of a file that starts so, if it is one of its records rather than a log. A binary has no text. */
  kindOf?(head: { bytes: Buffer; text: string }): FileKind | undefined;
}

/** What it leaves in logs and folders. Whoever uses a pattern joins it to other platforms', and sets the flags. */
export interface Marks {
  /** A scheduler's name, as people put it in the names of logs and of their folders. */
  scheduler?: RegExp;
  /** The name that a job's output gets by default. It captures the job's id. */
  outputName?: RegExp;
  scriptName?: RegExp;
  /** The names under which its records are saved beside a workflow's project. */
  recordName?: RegExp;
  /** How a line of its own starts. Such a line is no sign of work. */
  ownLine?: RegExp;
  /** The packages of its own code, in a Java stack. */
  javaPackage?: RegExp;
  /** The variable that holds a task's number. */
  taskVariable?: RegExp;
  /** A command that only looks at jobs or signals them, and takes a user after `-u`. */
  queryCommand?: RegExp;
  /** What a job's options follow: a script's directive, or a submit command and its earlier options. */
  beforeOptions?: RegExp;
  /** What a node's name follows. */
  beforeHost?: RegExp;
  /** The names of its own files and folders, which identify nobody. */
  ordinaryName?: RegExp;
  /** Its makers' web sites and accounts. */
  publicName?: RegExp;
}
