// Addresses of the repositories and folders that records come from.

export const withoutCredentials = (text: string): string =>
  text
    .replace(/(https?:\/\/)[^/\s]*@/gi, "$1")
    .replace(/(:\/\/[^/\s:@]*):[^/\s]*@/g, "$1@")
    .replace(/\?[^\s#']*/g, "");

/** One spelling for a repository, whatever the protocol and the branch. */
export const plainAddress = (location: string): string =>
  location
    .replace(/#.*/, "")
    .replace(/^\w+:\/\/(?:[^/@]*@)?([^/:]*)(?::\d+)?|^[^/@]*@([^/:]*):\/?/, (_, host, sshHost) => host ?? `${sshHost}/`)
    .replace(/\/+$/, "")
    .replace(/\.git$/, "")
    .toLowerCase();

export const describePlace = ({ location, ref }: { location: string; ref: string }): string =>
  ref && ref !== "." ? `${location} (${ref})` : location;
