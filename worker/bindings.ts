export interface Bindings {
  CATALOG: DurableObjectNamespace;
  SNAPSHOTS: R2Bucket;
  SLUICE_ADMIN_TOKEN?: string;
}
