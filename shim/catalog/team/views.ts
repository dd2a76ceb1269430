import { type TeamView, viewFilter } from "../../../shared/api/views.ts";
import type { Views } from "../source.ts";

const viewOf = ({ name }: TeamView) => ({ id: name, name });

/** The Worker's Views, which are synced with the catalog and applied here. */
export const teamViews = (synced: () => TeamView[], configured?: string): Views => ({
  configured,
  list: async () => synced().map(viewOf),
  async fallback() {
    const view = synced().find(({ isDefault }) => isDefault);
    return view
      ? { view: viewOf(view), origin: "the team's default" }
      : { view: "all", origin: "the team has no default" };
  },
  async filterOf({ id }) {
    const view = synced().find(({ name }) => name === id);
    return view ? viewFilter(view) : () => false;
  },
});
