// Maps the cues of logs, ahead of the thread that reads them.
import { workerData } from 'node:worker_threads';
import { runSurvey } from './survey.js';

runSurvey(workerData);
