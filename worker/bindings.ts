import type { ModelVariable } from "../shared/deciding/backends.ts";
import type { AiBinding } from "../shared/deciding/workers-ai.ts";
import type { SignInVariables } from "./sign-in/settings.ts";

export interface Bindings extends Partial<Record<ModelVariable, string>>, SignInVariables {
  CATALOG: DurableObjectNamespace;
  SNAPSHOTS: R2Bucket;
  AI?: AiBinding;
  SLUICE_ADMIN_TOKEN?: string;
  SLUICE_SECOND_PERSON?: string | boolean;
}
