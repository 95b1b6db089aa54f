import type { Chore } from '../model/event.js';
import { anyPlatforms } from '../platforms/traits.js';

const SET_UP_RULE = /^modules\//;
const SET_UP =
  /: (?:module|ml|conda|mamba|source|activate|deactivate|\S*\/activate|\S*\.sh): (?:command not found|not found|No such file)|^\W*(?:CondaError|CommandNotFoundError|EnvironmentNameNotFound|EnvironmentLocationNotFound|Could not find conda environment)|^(?:mkdir|ln): |^ERROR: pip's dependency/;
const ASIDE =
  /^(?:\S*\/)?(?:rm|rmdir|ls|df|du|which|tput|stty|chmod|chgrp|chown|kill|pkill|find|stat|grep|id|whoami|hostname|lsof|ps|git|manpath|mesg|xset): |^(?:mkdir|ln): .*File exists|: (?:nvidia-smi|nvcc|tput|lsb_release|git|hostname|clear|tree|ulimit|setlocale|free|lscpu|which|bc|kill|export|unset): |(?:bashrc|profile|profile\.d\/(?!conda|mamba|modules|lmod)\S+|_completion\S*): (?!.*(?:module|conda))|^\(standard_in\) \d+: |\bnot a git repo|dubious ownership|\bgit root error|^wandb: (?:ERROR|WARNING)|(?:Killed|Terminated) {2,}(?:\S*\/)?(?:nvidia-smi|tensorboard|sleep|tail|watch|top|vmstat|iostat|while|Xvfb)\b/i;
const QUERY = new RegExp(String.raw`^(?:\S*/)?${anyPlatforms('queryCommand')}: `);

/** Whether an error is of a command that only prepares for the work, or that looks on and tidies up. */
export function choreOf(message: string, rule: string | undefined): Chore | undefined {
  if (ASIDE.test(message) || QUERY.test(message)) return 'aside';
  return SET_UP_RULE.test(rule ?? '') || SET_UP.test(message) || isOfChangingFolder(message) ? 'set-up' : undefined;
}

/** The script went on in another folder than it meant to. */
export const isOfChangingFolder = (message: string): boolean => /(?:^|: )cd: |couldn't chdir to/.test(message);
