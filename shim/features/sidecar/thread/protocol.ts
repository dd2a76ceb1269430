import type { Capture, Kept, Operation, Request, Visibility } from "../requests.ts";
import type { Tally } from "../store/savings.ts";
import type { Retention } from "../store/store.ts";

export type Task =
  | { [Name in Operation]: { name: Name; request: Request<Name> } }[Operation]
  | { name: "capture"; request: Capture }
  | { name: "keep"; request: Kept }
  | { name: "sweep" };

/** Where a task runs. It comes with each one, so that a changed setting or session needs no new thread. */
export interface TaskOptions {
  folder: string;
  scope: Visibility;
  policy: Retention;
}

export type ToThread = { id: number } & (
  | { type: "start"; task: Task; taskOptions: TaskOptions }
  /** The next piece of a capture's output, or none at its end. */
  | { type: "piece"; bytes?: Uint8Array }
  | { type: "abort" }
);

export interface Answer {
  text: string;
  sourceId?: string;
  tally?: Tally;
}

export type FromThread = { id: number } & (
  | { type: "done"; answer: Answer }
  | { type: "failed"; message: string }
  /** Pieces are asked for one at a time, so that they never pile up in the thread. */
  | { type: "more" }
);
