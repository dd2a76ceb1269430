import type { ModelVariable } from "../shared/deciding/backends.ts";
import type { AiBinding } from "../shared/deciding/workers-ai.ts";

export interface Bindings extends Partial<Record<ModelVariable, string>> {
  CATALOG: DurableObjectNamespace;
  SNAPSHOTS: R2Bucket;
  AI?: AiBinding;
  SLUICE_ADMIN_TOKEN?: string;
  SLUICE_SECOND_PERSON?: string | boolean;
}
