let loading: Promise<unknown> = Promise.resolve();

/**
 * Imports a module when it is first needed. Imports run one at a time, because Pi's loader hands a half-built module
 * to one that overlaps another.
 *
 * @example const loadYaml = lazily(() => import("yaml"));
 */
export function lazily<Module>(load: () => Promise<Module>): () => Promise<Module> {
  let loaded: Promise<Module> | undefined;
  return () => {
    if (!loaded) {
      loaded = loading.then(load);
      loading = loaded.catch(() => {});
    }
    return loaded;
  };
}
