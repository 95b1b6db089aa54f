import type { StageMarker } from '../model/curve.js';
import type { LogDigest, ProgressMark } from '../model/event.js';
import type { Citation } from '../model/report.js';
import { CurveBook } from './curves.js';
import { cite, type Line, LONGEST_QUOTE } from './lines/line.js';
import { NON_FINITE_CUES, NonFiniteTracker } from './non-finite.js';
import { readFigures } from './progress.js';
import { numberOf } from './quantities.js';

/** AReno and verl print one line of figures among very many others, which a sample would seldom hit. */
export const MEASUREMENT_CUES = [...NON_FINITE_CUES, 'train_stats=', 'save_checkpoint_end', 'timing_s/step'];

const LONGEST_LINE = 8000;
const KEYWORD = /loss|norm|kl|ratio|reward|score\/|tim(?:e|ing)|logprob|_cost/gi;
/** The name around a keyword, with the words before it that belong to it, and its value. */
const MEASURE =
  /(?<=((?:\b(?:lm|train|training|val|valid|validation|test|eval|best|total|task|grad|gradient|step|iter|batch|data|kl|energy|packet|heat|mass|particle|power) )?[\w/.-]{0,40}))([\w/.-]{1,40}(?: per (?:step|iteration))?(?: \(m?s\))?)(?: value)?['"]?(?: ?[=:] {0,12}| {1,3})['"]?(?:tensor\(|np\.float\d+\()?([-+]?(?:\d+(?:\.\d*)?(?:e[-+]?\d+)?(?![\d:/%]|,\d{3}\b)|(?:nan|inf(?:inity)?)\b))( ?ms\b)?/iy;
const EVALUATION =
  /\b(?:val|valid|validat(?:ion|ing)|eval|evaluat(?:ion|ing)|test|testing)(?:\]|:| +(?:epoch|step|batch|iter|set|\[))/i;
/** Hugging Face's Trainer gives no step, but the share of an epoch. */
const EPOCH = /\bepoch['"]?[ :=]+['"]?(\d+\.\d+)/i;
const MARKER = /\b(?:stage|phase)=([a-z]\w*?)_(start|begin|end|done|skip)\b/;

/** What the ordinary lines of one run measure, step by step. */
export class Measurements {
  private readonly nonFinite = new NonFiniteTracker();
  private readonly curves = new CurveBook();
  private marker?: StageMarker;

  read(line: Line, mark: ProgressMark | undefined): void {
    this.nonFinite.read(line, mark?.step);
    const text = line.text.slice(0, LONGEST_LINE);
    const [, stage, edge] = (text.includes('e=') && MARKER.exec(text)) || [];
    if (stage)
      this.marker = { stage, isOpen: edge === 'start' || edge === 'begin', step: mark?.step, citation: cite(line) };
    else this.readMeasures(line, text, mark);
  }

  private readMeasures(line: Line, text: string, mark: ProgressMark | undefined): void {
    const measures = measuresIn(text);
    // Beside a step's time, `data=0.3s` is a stage's.
    for (const [stage, value] of Object.entries((mark?.step !== undefined && mark.stageSeconds) || {})) {
      const at = text.search(`\\s${stage}[=:]`);
      if (at >= 0) measures.push({ name: `${stage} time`, value, at });
    }
    if (!measures[0] || EVALUATION.test(text.slice(0, measures[0].at))) return;
    const { step, counter } = placeOf(text, mark ?? readFigures(text.slice(0, 1000)));
    const rank = line.rank ?? line.localRank ?? line.task;
    for (const { name, value, at } of measures) {
      const recorder = this.curves.recorderOf(line.file, name, counter, rank);
      recorder?.add({ step, value, time: line.time, citation: citeLater(line, at) });
    }
  }

  finish(): Pick<LogDigest, 'nonFinite' | 'curves' | 'marker'> {
    return { nonFinite: this.nonFinite.finish(), curves: this.curves.finish(), marker: this.marker };
  }
}

/** To cut a long line takes masking all of it, and few points are ever quoted. */
function citeLater(line: Line, at: number): Citation {
  if (line.raw.length <= LONGEST_QUOTE) return cite(line);
  return {
    file: line.file,
    line: line.number,
    get text() {
      return cite(line, at).text;
    },
  };
}

function measuresIn(text: string): { name: string; value: number; at: number }[] {
  const measures = [];
  KEYWORD.lastIndex = 0;
  for (let keyword = KEYWORD.exec(text); keyword; keyword = KEYWORD.exec(text)) {
    MEASURE.lastIndex = keyword.index;
    const [, start, rest, value, milliseconds] = MEASURE.exec(text) ?? [];
    if (value === undefined) continue;
    KEYWORD.lastIndex = MEASURE.lastIndex;
    measures.push({ name: `${start}${rest}`, value: numberOf(value) / (milliseconds ? 1000 : 1), at: keyword.index });
  }
  return measures;
}

function placeOf(
  text: string,
  mark: Pick<ProgressMark, 'step' | 'counter'> | undefined,
): { step?: number; counter: string } {
  if (mark?.step !== undefined && mark.counter) return { step: mark.step, counter: mark.counter };
  const epoch = EPOCH.exec(text)?.[1];
  return epoch === undefined ? { counter: 'line' } : { step: Number(epoch), counter: 'epoch' };
}
