import type { Principal } from "../../shared/api/tokens.ts";

/** No account can be given this id or this name. */
export const ADMIN_SECRET: Principal = {
  id: "admin-secret",
  name: "(admin secret)",
  kind: "person",
  role: "admin",
  teams: [],
  maintains: [],
};

/** Whoever has a shared link, whoever made it. */
export const LINK_HOLDER: Principal = {
  id: "link",
  name: "(link)",
  kind: "job",
  role: "reader",
  teams: [],
  maintains: [],
};
