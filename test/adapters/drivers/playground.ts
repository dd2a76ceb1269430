// The console's playground, with its form sent as a browser would send it.
import { expect } from "vitest";
import { ADMIN } from "../../support/team.ts";
import { ABILITIES, type Driver, replyOf } from "../driver.ts";

const captures = (html, pattern) => [...html.matchAll(pattern)].map(([, captured]) => captured);

export const playgroundDriver: Driver = {
  cannot: [...ABILITIES],
  async open({ team: { url }, view, usesModel, remote = "" }) {
    const visit = (page, form, headers) =>
      fetch(`${url}/console/${page}`, {
        method: form ? "POST" : "GET",
        body: form && new URLSearchParams(form),
        headers: { Origin: url, ...headers },
        redirect: "manual",
      });
    const [Cookie] = (await visit("sign-in", { token: ADMIN })).headers.get("Set-Cookie").split(";");
    // What the developer has not chosen stays as the page has it.
    const page = await (await visit("playground", undefined, { Cookie })).text();
    const fields = {
      repository: remote,
      view: view ?? /<option value="([^"]*)" selected/.exec(page)?.[1] ?? "",
      ...((usesModel || /name="useModel" checked/.test(page)) && { useModel: "on" }),
    };

    return {
      async ask(task) {
        const response = await visit("playground", { task, ...fields }, { Cookie });
        const html = await response.text();
        expect(response.status).toBe(200);
        const warnings = captures(html, /<(?:li data-failed|div class="notice)[^>]*>(.*?)<\/div>/gs);
        return {
          ...replyOf("", warnings.join("\n").replace(/<[^>]*>/g, "")),
          loaded: captures(html, /data-loaded="([^"]+)"/g),
          named: captures(html, /data-named="([^"]+)"/g),
          offered: captures(html, /data-offered="([^"]+)"/g),
        };
      },
    };
  },
};
