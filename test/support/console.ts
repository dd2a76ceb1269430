const ENTITIES = { "&quot;": '"', "&#39;": "'", "&amp;": "&", "&lt;": "<", "&gt;": ">" };
const decoded = (html) => html.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity);

/** A signed-in browser without scripts. It follows redirects, and sends a form with its hidden fields. */
export async function openConsole(team, token) {
  let cookie = "";

  async function request(url, { form, from } = {}) {
    const response = await fetch(url, {
      method: form ? "POST" : "GET",
      body: form && new URLSearchParams(form),
      headers: { Origin: team.url, Cookie: cookie, ...(from && { Referer: from }) },
      redirect: "manual",
    });
    cookie = response.headers.get("Set-Cookie")?.split(";")[0] ?? cookie;
    const html = await response.text();
    const location = response.headers.get("Location");
    if (location) return request(new URL(location, url).href);
    const formTo = (path) =>
      [...html.matchAll(/<form([^>]*method="post"[^>]*)>(.*?)<\/form>/gs)]
        .map(([, tag, inner]) => ({ action: new URL(decoded(/action="([^"]*)"/.exec(tag)?.[1] ?? ""), url), inner }))
        .find(({ action }) => action.pathname === `/console${path}`);
    return {
      status: response.status,
      path: url.replace(`${team.url}/console`, ""),
      html,
      text: decoded(html.replace(/<[^>]*>/g, "")),
      offers: (path) => Boolean(formTo(path)) || html.includes(`href="/console${path}"`),
      send(path, fields = {}) {
        const { action, inner } = formTo(path);
        const hidden = [...inner.matchAll(/type="hidden" name="(\w+)"(?: value="([^"]*)")?/g)];
        const form = { ...Object.fromEntries(hidden.map(([, name, value = ""]) => [name, decoded(value)])), ...fields };
        return request(action.href, { form, from: url });
      },
    };
  }

  const open = (path, form) => request(`${team.url}/console${path}`, { form });
  await open("/sign-in", { token });
  return open;
}
